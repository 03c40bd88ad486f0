import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import call_command


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="It needs Node.")
def test_generated_types_take_right_calls_and_refuse_wrong_ones(tmp_path):
    shutil.copytree(Path(__file__).with_name("typescript"), tmp_path, dirs_exist_ok=True)
    call_command("spectacular", file=tmp_path / "schema.yml")
    for command in (
        "npm install --prefer-offline --no-audit --no-fund --ignore-scripts",
        "npx openapi-typescript schema.yml --output buzzsite.d.ts",
        "npx tsc --strict --noEmit --skipLibCheck --module nodenext --target es2022 calls.ts",
    ):
        done = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
