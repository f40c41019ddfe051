"""Tests of `tessera doctor` as a command. The one argument is the path of `tessera`."""

import contextlib
import json
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import unittest

DOCTOR = [sys.argv.pop(), "doctor"]


def run(*arguments, **variables):
    return subprocess.run(
        [*DOCTOR, *arguments], capture_output=True, text=True, env=os.environ | variables, check=False
    )


def children_of(parent):
    for stat in pathlib.Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == parent:
                yield int(stat.parent.name)


class Doctor(unittest.TestCase):
    def test_reports_as_json_and_as_one_page(self):
        with tempfile.TemporaryDirectory() as folder:
            page = pathlib.Path(folder, "état des lieux.html")
            result = run("--renderer", "software,headless", "--json", "--html", str(page))
            html = page.read_text()
        self.assertEqual(result.returncode, 0)
        for renderer, proof in zip(json.loads(result.stdout)["renderers"], ["pixels", "completed"], strict=True):
            self.assertEqual(list(renderer["capabilities"].values()), [{"supported": True, "proof": proof}] * 19)
        self.assertIn("alt='difference' src='data:image/png;base64,", html)

    def test_refuses_an_unknown_renderer(self):
        result = run("--renderer", "software;true")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn('unknown renderer "software;true"', result.stderr)

    def test_says_why_a_renderer_did_not_start(self):
        if "vulkan" not in run("--renderer", "?").stderr:
            self.skipTest("this build has no Vulkan renderer")
        result = run("--renderer", "vulkan", VK_DRIVER_FILES=os.devnull, VK_ICD_FILENAMES=os.devnull)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout, r"vulkan +did not start: \S")

    def test_one_crash_spoils_no_other(self):
        for _ in range(20):  # The process may have finished before it is killed.
            with subprocess.Popen(
                [*DOCTOR, "--renderer", "software,software", "--json"], stdout=subprocess.PIPE
            ) as doctor:
                if victim := next((child for _ in range(200) for child in children_of(doctor.pid)), None):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(victim, signal.SIGKILL)
                renderers = json.load(doctor.stdout)["renderers"]
            spoiled = [r for r in renderers if "crashed" in json.dumps(r)]
            if spoiled:
                break
        self.assertEqual(len(spoiled), 1)
        renderers.remove(spoiled[0])
        self.assertEqual((renderers[0]["falseAnswers"], len(renderers[0]["capabilities"])), (0, 19))


if __name__ == "__main__":
    unittest.main()
