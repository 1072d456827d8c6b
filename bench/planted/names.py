"""Vocabulary. Causes and decoys draw on the same names, so a name gives nothing away."""

from .model import Decoy, Noise, Value

SERVICES = """accounts ads audit billing cart catalog checkout delivery fraud geo identity
    inventory ledger loyalty mailer media orders payments pricing profile ranking reviews search
    shipping storage tax""".split()

VERBS = """apply build check decode encode fetch filter find list load lookup merge parse rank
    refresh render reserve resolve score store update validate""".split()

NOUNS = """address balance basket coupon customer discount image invoice item label offer order
    parcel policy price quota rate receipt route session stock template token voucher""".split()

FLAGS: list[tuple[str, tuple[Value, Value]]] = [
    ("cache.hit", (True, False)),
    ("compression", ("none", "gzip")),
    ("consistency", ("eventual", "strong")),
    ("customer.tier", ("basic", "premium")),
    ("feature.new_ranker", (False, True)),
    ("feature.strict_checks", (False, True)),
    ("schema.version", (2, 3)),
    ("tls.resumed", (True, False)),
]

QUEUE_LENGTHS = ["queue.length", "pool.pending", "backlog"]

DECOYS: list[Decoy] = [
    *FLAGS,
    ("client.platform", ("android", "ios", "web")),
    ("locale", ("de", "en", "es", "fr", "ja", "pt")),
    ("shard", tuple(range(8))),
    ("order.ref", Noise.IDENTIFIER),
    ("session.id", Noise.IDENTIFIER),
    ("payload.bytes", Noise.NUMBER),
    ("rows", Noise.NUMBER),
    ("user.id", Noise.NUMBER),
    ("duration_ms", Noise.DURATION),
    ("took", Noise.DURATION),
]
