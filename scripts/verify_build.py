"""`make verify-build`: what is shipped works away from the checkout. It needs x86_64 Linux, and the package index."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / ".aws-sam" / "build"
LAMBDA_BYTES = 250 * 1024 * 1024
SAM_ZIP = "import sys; from samcli.lib.package.utils import make_zip_with_lambda_permissions as zip; zip(*sys.argv[1:])"
BASE_PYTHON = "import os, sys; print(os.path.realpath(sys.executable))"
DECISION = "We decided to use Redis for the cache instead of Memcached."


def check_functions(uv: str, sam_python: list[str], scratch: Path) -> None:
    """Each function alone with the layer, as Lambda would unpack them from SAM's own archives."""
    layer = unpacked(sam_python, BUILD / "CommonLayer", scratch)
    python = run(uv, "run", "--no-project", "--isolated", "--python", "3.13", "python", "-c", BASE_PYTHON, cwd=scratch)
    for handler in sorted(BUILD.glob("*/handler.py")):
        function = unpacked(sam_python, handler.parent, scratch)
        size = sum(file.stat().st_size for folder in (layer, function) for file in folder.rglob("*") if file.is_file())
        require(size < LAMBDA_BYTES, f"{function.name} and the layer are {size} bytes, over Lambda's limit")
        # -I -S: nothing of this machine's packages or environment. -B: /opt is read-only.
        inside = (python.strip(), "-I", "-S", "-B", ROOT / "scripts" / "as_lambda.py", function, layer / "python")
        print(f"{function.name}: {size / 2**20:.0f} MB unpacked; {run(*inside, cwd=function).strip()}")


def unpacked(sam_python: list[str], built: Path, scratch: Path) -> Path:
    folder = scratch / built.name
    run(*sam_python, "-c", SAM_ZIP, folder, built)
    with zipfile.ZipFile(f"{folder}.zip") as archive:
        for member in archive.infolist():
            path = Path(archive.extract(member, folder))
            path.chmod(member.external_attr >> 16)
            os.utime(path, (datetime(*member.date_time, tzinfo=UTC).timestamp(),) * 2)
    return folder


def check_install(uv: str, label: str, source: str, scratch: Path) -> None:
    home = scratch / label
    run(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    install = (uv, "pip", "install", "--python", home / "venv" / "bin" / "python")
    command = home / "venv" / "bin" / "understudy"

    def understudy(*words: str) -> str:
        return run(command, *words, "--json", cwd=home, UNDERSTUDY_HOME=str(home / "data"))

    run(*install, f"understudy @ {source}", cwd=home)
    for typed in ("/remind in 2 hours water the fern", "/remind"):
        chat = run(command, "run", cwd=home, typed=f"{typed}\n", UNDERSTUDY_HOME=str(home / "chat"))
        require("water the fern" in chat, f"from the {label}, with no extra, the chat answered {chat!r}")
    run(*install, f"understudy[local] @ {source}", cwd=home)
    (home / "script.jsonl").write_bytes((ROOT / "scripts" / "install-a-plugin.jsonl").read_bytes())
    answer = [json.loads(line) for line in understudy("replay", "script.jsonl").splitlines()][-1]["text"]
    require("21 each" in answer, f"from the {label}, the replay ended with {answer!r}")
    (home / "archive.jsonl").write_text(json.dumps({"role": "user", "content": DECISION}), "utf-8")
    understudy("portrait", "ingest", "archive.jsonl")
    require(json.loads(understudy("portrait"))["style"], f"from the {label}, the portrait has no style")
    quotes = [each["quote"] for each in json.loads(understudy("portrait", "decisions"))]
    require(quotes == [DECISION], f"from the {label}, the journal holds {quotes}")
    print(f"Installed from the {label}: the chat keeps a reminder, a replay runs a plugin, and the portrait a decision")


def run(*command: str | Path, cwd: Path = ROOT, typed: str = "", **environ: str) -> str:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("UNDERSTUDY_")}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | environ, input=typed, capture_output=True, text=True, check=False
    )
    require(not done.returncode, f"{' '.join(map(str, command))}\n{done.stderr}")
    return done.stdout


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"Failed: {failure}")


def main(uv: str, sam_python: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        check_functions(uv, sam_python, scratch)
        run(uv, "build", "--wheel", "--out-dir", scratch / "dist")
        [wheel] = (scratch / "dist").glob("*.whl")
        check_install(uv, "wheel", wheel.as_uri(), scratch)
        check_install(uv, "git URL", f"git+{ROOT.as_uri()}", scratch)


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).absolute()), sys.argv[2:])
