import pytest

from cdcore.cli import main


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command in a scratch folder, and return its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.fixture
def failure(run):
    """Run a command that must fail with one line, and return that line."""

    def call(*arguments):
        status, out, err = run(*arguments)
        assert status != 0
        assert not out
        assert len(err.splitlines()) == 1
        return err

    return call
