import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse
from xml.etree import ElementTree

import pytest

from epiclock.errors import InputError
from epiclock.io.gmt import read_gmt
from epiclock.io.orthologs import read_orthologs
from epiclock.pan.annotation import build_annotation

ATTRIBUTES = {
    "ensembl_gene_id": "Gene stable ID",
    "mmusculus_homolog_ensembl_gene": "Mouse gene stable ID",
    "mmusculus_homolog_orthology_type": "Mouse homology type",
}
ROWS = (
    "ENSG1\tENSMUSG1\tortholog_one2one\nENSG2\tENSMUSG2\tortholog_one2many\n"
    "ENSG2\tENSMUSG3\tortholog_one2many\nENSG4\t\t\n"
)


class Mart(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = parse_qs(urlparse(self.path).query)
        if "query" in asked:
            query = ElementTree.fromstring(asked["query"][0])
            header = "\t".join(ATTRIBUTES[node.get("name")] for node in query.iter("Attribute"))
            whole = f"{header}\n{ROWS}" + "[success]\n" * (query.get("completionStamp") == "1")
            text = self.server.spoil(whole)
        else:
            nodes = "".join(f'<AttributeDescription internalName="{a}"/>' for a in ATTRIBUTES)
            text = f"<DatasetConfig><AttributePage>{nodes}</AttributePage></DatasetConfig>"
        self.send_response(200 if self.path.startswith("/biomart/martservice?") else 404)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def download(tmp_path, monkeypatch, epiclock):
    """Runs the command against a server on loopback, which passes its answer through `spoil`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mart) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def run(spoil, status):
            server.spoil, host = spoil, f"http://127.0.0.1:{server.server_port}/"
            epiclock("pan", "orthologs", "--host", host, "--out", "pairs.tsv", status=status)
            return [path.name for path in tmp_path.iterdir()]

        yield run
        server.shutdown()


def test_download_leaves_a_readable_table_and_no_cache(download, tmp_path):
    assert download(str, 0) == ["pairs.tsv"]
    assert read_orthologs(tmp_path / "pairs.tsv").to_numpy().tolist() == [["ENSG1", "ENSMUSG1"]]


@pytest.mark.parametrize(
    "spoil", [lambda text: text[:100], lambda _: "Query ERROR: busy", lambda _: "<html>Down</html>"]
)
def test_a_broken_answer_writes_nothing(download, spoil):
    assert download(spoil, 1) == []


@pytest.mark.parametrize(
    "text",
    [
        "Gene stable ID,Human gene stable ID\nENSMUSG1.4,ENSG1.2\nENSMUSG2,ENSG2\nENSMUSG3,ENSG2\n",
        "mouse;human\nENSMUSG1;ENSG1\nENSMUSG1;ENSG1\n",
    ],
)
def test_other_exports_give_the_same_pairs(tmp_path, text):
    (tmp_path / "pairs.csv").write_text(text)
    assert read_orthologs(tmp_path / "pairs.csv").to_numpy().tolist() == [["ENSG1", "ENSMUSG1"]]


def test_real_tables(real_data):
    folder = real_data / "genes"
    pairs = folder / "biomart_human_mouse_orthologs.tsv.gz"
    assert len(read_orthologs(pairs)) == 17_128
    assert (
        "IDH1"
        in read_gmt(next(folder.glob("*.gmt.gz")))["2-oxoglutarate metabolic process (GO:0006103)"]
    )
    mouse = folder / "mouse_ensembl_chr17.gtf.gz"
    genes = build_annotation({"mouse": (mouse, "mm10")}, pairs).genes.set_index("gene_name")
    assert genes.at["Igf2r", "gene_id"] == "ENSG00000197081"
    with pytest.raises(InputError, match="not human"):
        build_annotation({"human": (mouse, "hg38")}, pairs)
