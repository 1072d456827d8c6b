"""What is in an HTML report, and the server behind --ui."""

import base64
import json
import re
import zlib

from serving import Server

ADDRESS = r"The page is at (http://\S+)/#token=(\S+)"


def dossier_in(page):
    """The JSON text that the page's bytes carry, or none."""
    packed = re.search(rb'<script id="dossier"[^>]*>([^<]*)', page)
    return zlib.decompress(base64.b64decode(packed[1])) if packed else b""


def answers_in(page):
    return json.loads(dossier_in(page))["answers"]


def client_of(address):
    """From a match of ADDRESS."""
    client = Server("unused")
    client.urls["API"], client.token = address.groups()
    return client
