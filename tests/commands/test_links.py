"""The manual's links lead to files and headings that exist."""

import re

import harness
from harness import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/README.md")]


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(page):
    """Each as its file and its anchor."""
    for path, anchor in re.findall(r"\]\((?!\w+://)([\w./-]*)#?([\w-]*)\)", page.read_text()):
        yield (page.parent / path).resolve() if path else page, anchor


class Links(harness.TestCase):
    def test_each_leads_somewhere(self):
        for page in PAGES:
            for target, anchor in links_in(page):
                with self.subTest(page=page.name, target=target.name, anchor=anchor):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_in(target))

    def test_the_readme_leads_to_every_page(self):
        linked = {target for target, _ in links_in(ROOT / "README.md")}
        self.assertEqual(set(ROOT.glob("docs/**/*.md")) - linked, set())


if __name__ == "__main__":
    harness.main()
