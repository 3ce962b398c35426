"""Sphinx's settings for the manual. The pages are plain Markdown, and also read well as files."""

import importlib
import re
from pathlib import Path

import cdcore

ROOT = Path(__file__).resolve().parents[1]
PUBLIC_MODULES = [
    "cdcore",
    "cdcore.plot",
    "cdcore.distributed",
    "cdcore.integrations.anndata",
    "cdcore.integrations.graphrag",
    "cdcore.integrations.sklearn",
]
# The site shows each of these files in place of the page that points to it.
ROOT_FILES = {"changelog": "CHANGELOG.md", "contributing": "CONTRIBUTING.md"}
PAGE_OF_FILE = {"README.md": "index"} | {file: page for page, file in ROOT_FILES.items()}
# Here a name such as `leiden` may be a command, another library's function or a submodule's.
PAGES_WITHOUT_API_LINKS = {"cli", "distributed", "plots", "switching", "performance", *ROOT_FILES}

project = "cdcore"
release = cdcore.__version__

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
templates_path = ["_templates"]
exclude_patterns = ["_templates"]
default_role = "py:obj"
myst_heading_anchors = 3
smartquotes = False  # it would turn an option's -- into a dash

autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_preserve_defaults = True
autodoc_member_order = "bysource"
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"
# Some file systems cannot tell Scan.html from scan.html.
autosummary_filename_map = {
    f"cdcore.{name}": f"cdcore.{name}-class"
    for name in cdcore.__all__
    if name.istitle() and name.lower() in cdcore.__all__
}

html_theme = "furo"
html_title = f"cdcore {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_copy_source = False


def include_root_files(app, page, source):
    """Put the changelog and the guide for contributors into the site, and point links at them."""
    if page in ROOT_FILES:
        path = ROOT / ROOT_FILES[page]
        app.env.note_dependency(path)
        text = path.read_text(encoding="utf-8")
        source[0] = re.sub(r"\]\((?=[\w.])(?!\w+:)", "](../", text).replace("](../docs/", "](")
    for file, target in PAGE_OF_FILE.items():
        source[0] = source[0].replace(f"](../{file}", f"]({target}.md")


def trim_examples(app, page, source):
    """Move out of each example the blank line that tells doctest where its output ends."""
    source[0] = re.sub(r"(```python\n(?:.+\n)+)\n```\n", r"\1```\n\n", source[0])


def link_public_names(app, tree):
    """Link a public name in backticks to its reference, which plain Markdown cannot do."""
    from docutils import nodes  # pytest imports this file, and may have no Sphinx
    from sphinx.addnodes import pending_xref

    page = app.env.docname
    if page in PAGES_WITHOUT_API_LINKS or page == "reference" or page.startswith("generated/"):
        return
    names = set(cdcore.__all__) - {"modularity", "conductance"}  # those are also columns
    for code in list(tree.findall(nodes.literal)):
        name = code.astext().removeprefix("cdcore.")
        if name in names and isinstance(code.parent, nodes.paragraph):
            link = pending_xref(refdomain="py", reftype="obj", reftarget=f"cdcore.{name}")
            code.replace_self(link)
            link.append(code)


def resolve_top_level_name(app, env, link, content):
    """Let a docstring in any submodule say `Graph` for `cdcore.Graph`."""
    if link.get("refdomain") != "py":
        return None
    target = f"cdcore.{link['reftarget']}"
    return env.domains["py"].resolve_xref(
        env, link.get("refdoc", ""), app.builder, "obj", target, link, content
    )


def check_reference(app, env):
    """Warn of a public name that reference.md does not list."""
    from sphinx.util.logging import getLogger

    for module in map(importlib.import_module, PUBLIC_MODULES):
        for name in module.__all__:
            if f"{module.__name__}.{name}" not in env.domains["py"].objects:
                getLogger(__name__).warning(f"reference.md lacks {module.__name__}.{name}")


def setup(app):
    """Connect the hooks above."""
    app.connect("source-read", include_root_files)
    app.connect("source-read", trim_examples)
    app.connect("doctree-read", link_public_names)
    app.connect("missing-reference", resolve_top_level_name)
    app.connect("env-check-consistency", check_reference)
