"""Values that stand for secrets, and a search for them in whatever form an output may have."""

import gzip
import re
import struct

from pages import dossier_in
from trace_files import varint

WORD = "zanzibarxq"
NUMBER = 73914826
# Digits count only by themselves, as random ids and times would hold them now and then.
DIGITS = [rb"%s(?![0-9a-f])(?<![1-9a-f]%s)" % (text, text)
          for text in (b"%d" % NUMBER, b"%x" % NUMBER)]
BINARY = [b"\x12\x05\x18" + varint(NUMBER), struct.pack("<q", NUMBER)]  # OTLP's, and a register's
FORMS = {"word": [WORD.encode()],
         "number": [*DIGITS, *(re.escape(form.lower()) for form in BINARY)]}
BOTH = set(FORMS)


def unpacked(output):
    output = output.encode() if isinstance(output, str) else output
    if output.startswith(b"\x1f\x8b"):
        return gzip.decompress(output)
    return output + dossier_in(output)


def found_in(*outputs):
    """Which of the two markers are there, in any case."""
    everything = b"\n".join(map(unpacked, outputs)).lower()
    return {name for name, forms in FORMS.items()
            if any(re.search(form, everything) for form in forms)}
