"""A written report, read back."""

import html
import re
from base64 import b64decode

import pandas as pd


class Page:
    def __init__(self, epiclock, folder, *options):
        self.path = folder / "report.html"
        epiclock("report", folder, "--out", self.path, *options)
        self.source = self.path.read_text(encoding="utf-8")
        body = self.source[self.source.index("<main>") : self.source.index("</main>")]
        self.text = " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())
        self.methods = self.text[self.text.rindex(" Methods ") :]

    def files(self, media_type):
        found = re.findall(f'"data:{re.escape(media_type)};base64,([^"]*)"', self.source)
        return [b64decode(encoded) for encoded in found]

    def table(self, caption):
        """The cells of the table whose caption holds these words."""
        source = self.source[self.source.index(caption) :].partition("</table>")[0]
        header = re.findall("<button[^>]*>(.*?)</button>", source)
        rows = [re.findall("<td[^>]*>(.*?)</td>", row) for row in source.split("<tr")[2:]]
        return pd.DataFrame(rows, columns=header).map(html.unescape)
