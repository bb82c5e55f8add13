"""Runs without nf-test, so that nothing is added untested where nf-test is missing."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_every_module_and_workflow_has_an_nf_test():
    scripts = [ROOT / "main.nf", *ROOT.glob("modules/*.nf"), *ROOT.glob("workflows/*.nf")]
    tests = [ROOT / f"tests/nf/{script.relative_to(ROOT)}.test" for script in scripts]
    assert [test for test in tests if not test.exists()] == []


def test_every_process_has_a_stub():
    assert [path for path in ROOT.glob("modules/*.nf") if "stub:" not in path.read_text()] == []
