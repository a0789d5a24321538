import nbclient
import nbformat
from conftest import ROOT


def test_the_notebook_runs_and_shows_causes_and_cures():
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "changed by copy-elision" in printed and "changed by memory-schedule" in printed
    assert sum("<iframe" in output.get("data", {}).get("text/html", "") for output in outputs) == 2
