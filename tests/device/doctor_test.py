"""Tests of `tessera doctor` as a command. The arguments are the paths of `tessera` and of doctor_faults."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

FAULTS = sys.argv.pop()
DOCTOR = [sys.argv.pop(), "doctor", "--timeout", "3600"]


def run(*arguments, **variables):
    return subprocess.run(
        [*DOCTOR, *arguments], capture_output=True, text=True, env=os.environ | variables, check=False
    )


def faulty(fault: str, mark: str) -> dict[str, str]:
    """The variables under which doctor_faults strikes."""
    return {
        "LD_PRELOAD": FAULTS,
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "FAULT": fault,
        "FAULT_MARK": mark,
    }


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

    def test_a_drivers_name_stays_text(self):
        name = b"mark\x1b[2J\xc2\x9b\xff\"'<i>".decode(errors="surrogateescape")
        with tempfile.TemporaryDirectory() as folder:
            page = pathlib.Path(folder, "page.html")
            # Mesa takes its name from this variable. The crash spares the remaining probes.
            table, report = (
                run(
                    *("--renderer", "opengl", *options),
                    **faulty("crash", f"{folder}/{len(options)}"),
                    force_gl_renderer=name,
                ).stdout
                for options in (["--html", str(page)], ["--json"])
            )
            if "mark" not in table:
                self.skipTest("needs Mesa's OpenGL")
            html = page.read_text()
        self.assertIn("mark\\x1b[2J\\x9b\ufffd\"'<i>", table)
        self.assertIn("mark\\x1b[2J\\x9b\ufffd&#34;&#39;&#60;i&#62;", html)
        self.assertIn("mark\x1b[2J\x9b\ufffd\"'<i>", json.loads(report)["renderers"][0]["driver"])
        for text in (table, html, report):
            self.assertTrue(text.replace("\n", "").isprintable())

    def test_a_fault_is_named_and_spoils_no_other(self):
        for fault, problem in [
            ("crash", r"crashed \(Killed\) here"),
            ("hang", "hung here"),
            ("crash at exit", r"crashed \(Killed\) while exiting"),
        ]:
            with self.subTest(fault), tempfile.TemporaryDirectory() as folder:
                result = run("--renderer", "headless,headless", "--json", **faulty(fault, f"{folder}/mark"))
                self.assertEqual(result.returncode, 1)
                sound, spoiled = sorted(json.loads(result.stdout)["renderers"], key=lambda r: r["falseAnswers"])
                self.assertEqual((sound["falseAnswers"], len(sound["capabilities"])), (0, 19))
                self.assertEqual(spoiled["falseAnswers"], 1)
                self.assertRegex(json.dumps(spoiled), "the process " + problem)


if __name__ == "__main__":
    unittest.main()
