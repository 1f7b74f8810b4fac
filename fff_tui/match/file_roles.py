"""Tells from its path alone what a file is for, by the conventions of the common ecosystems."""

import re
from enum import IntEnum
from functools import lru_cache

CACHED_FOLDERS = 4096


class Role(IntEnum):
    """What a file is for, the most useful to a reader first. Where a folder and a name disagree, the later holds."""

    SOURCE = 0
    TEST = 1
    DOCS = 2  # also translations, data and fixtures
    VENDORED = 3
    GENERATED = 4  # also minified files, source maps, lock files and snapshots


def _table(words_by_role: dict[Role, str]) -> dict[str, Role]:
    return {word: role for role, words in words_by_role.items() for word in words.split()}


# At any depth, in any case.
_FOLDERS = _table(
    {
        Role.TEST: """tests __tests__ __test__ __mocks__ testsuite testsuites selftests unittests unit_tests js_tests
            integration_tests integration-tests integration_test e2e e2e-tests cypress""",
        Role.DOCS: """docs documentation javadoc changelog.d changelogs .changeset locales translations lc_messages
            fixtures __fixtures__ testdata test_data test-data""",
        Role.VENDORED: """vendored _vendor _vendored node_modules bower_components third_party third-party thirdparty
            3rdparty 3rd_party site-packages .venv .yarn godeps carthage""",
        Role.GENERATED: "generated __generated__ _generated generated-sources __snapshots__ __pycache__ .next .nuxt",
    }
)
# Only at the top: deeper down, these are as often a part of the product.
_TOP_FOLDERS = _table(
    {
        Role.TEST: "t testing",
        Role.DOCS: "man examples example samples licenses po",
        Role.VENDORED: "deps extern external externals venv",
        Role.GENERATED: "dist",
    }
)
# Only near the top or beside the sources. `django/test/` and `pkg/spec/` are a product's own packages.
_PROJECT_FOLDERS = _table({Role.TEST: "test spec", Role.DOCS: "doc examples", Role.GENERATED: "dist"})
_PROJECT_HOMES = frozenset(["packages", "apps", "crates", "modules", "plugins", "libs", "gems", "extensions"])
# `Shop.Tests`, `ShopUITests`, and Gradle's `androidTest`.
_TEST_PROJECT = re.compile(r"\.Tests?$|[a-zI]Tests$|^[a-z]+Test$")

_NAMES = _table(
    {
        Role.SOURCE: "cmakelists.txt requirements.txt constraints.txt meson_options.txt",
        Role.TEST: "conftest.py tests.py tests.rs",
        Role.DOCS: """readme license licence copying notice authors contributors credits maintainers changelog changes
            news license-mit license-apache""",
        Role.VENDORED: "gradlew gradlew.bat mvnw mvnw.cmd config.guess config.sub ltmain.sh jquery.js vendor.js",
        Role.GENERATED: """package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json go.sum go.work.sum
            package.resolved .terraform.lock.hcl pylock.toml aclocal.m4 .pnp.cjs""",
    }
)
_EXTENSIONS = _table(
    {
        Role.TEST: "feature bats",
        Role.DOCS: """md mdx markdown rst adoc asciidoc txt rdoc pod texi pdf po pot xlf xliff arb strings
            csv tsv jsonl ndjson geojson svg log""",
        Role.GENERATED: "lock lockb lockfile snap ambr golden mo pyc pbxproj tsbuildinfo",
    }
)
# How the name ends before its extension.
_GENERATED_ENDINGS = (
    ".min", "-min", ".bundle", ".chunk", ".pb", ".pb.gw", "_pb2", "_pb2_grpc", "_pb", ".g", ".freezed", ".gen",
    ".generated", "_generated", ".Designer", ".designer",
)  # fmt: skip
_SOURCE_MAPS = (".js.map", ".mjs.map", ".cjs.map", ".ts.map", ".css.map")
_TEST_ENDINGS = ("_test", "_tests", "_unittest", "-test", ".test", ".spec", ".cy", "_kunit", "_SUITE")
_CLASS_PER_FILE = frozenset(["java", "kt", "scala", "groovy", "cs", "fs", "vb", "php", "swift", "m"])
_ASSETS = frozenset(
    """png jpg jpeg gif webp avif bmp ico icns tif tiff svg psd ttf otf woff woff2 eot mp3 mp4 ogg wav webm mov pdf
    zip gz tgz xz jar wasm""".split()  # noqa: SIM905
)
_README = re.compile(r"readme(?:\.(?:md|markdown|mdx|rst|txt|adoc|asciidoc|rdoc|org|pod))?", re.IGNORECASE)


def is_readme(name: str) -> bool:
    return _README.fullmatch(name) is not None


def is_asset(path: str) -> bool:
    """Says whether a file is a picture, a font, a sound or an archive."""
    return path.rpartition(".")[2].lower() in _ASSETS


def role_of(path: str) -> Role:
    folder, _, name = path.rpartition("/")
    by_folder, by_name = _role_of_folder(folder), _role_of_name(name)
    return by_folder if by_folder > by_name else by_name


@lru_cache(CACHED_FOLDERS)
def _role_of_folder(folder: str) -> Role:
    names = folder.split("/")
    return max(_role_of_innermost(names[:depth]) for depth in range(1, len(names) + 1))


def _role_of_innermost(names: list[str]) -> Role:
    *above, name = names
    word = name.lower()
    if "main" in above and {"java", "kotlin", "scala"} & set(above):  # these folders spell a package's name
        return Role.SOURCE
    if word in _FOLDERS:
        return _FOLDERS[word]
    if name in ("vendor", "Pods"):  # `Vendor/` is a PHP namespace, and `pods/` is about Kubernetes
        return Role.VENDORED
    if not above and word in _TOP_FOLDERS:
        return _TOP_FOLDERS[word]
    is_in_project = not above or above[-1] == "src" or (len(above) > 1 and above[-2] in _PROJECT_HOMES)
    if is_in_project and word in _PROJECT_FOLDERS:
        return _PROJECT_FOLDERS[word]
    return Role.TEST if _TEST_PROJECT.search(name) else Role.SOURCE


def _role_of_name(name: str) -> Role:
    if (role := _NAMES.get(name.lower())) is not None:
        return role
    stem, _, extension = name.rpartition(".")
    if stem.endswith(_GENERATED_ENDINGS) or name.endswith(_SOURCE_MAPS) or name.startswith("zz_generated"):
        return Role.GENERATED
    if extension in _EXTENSIONS:
        return _EXTENSIONS[extension]
    is_test = (
        stem.endswith(_TEST_ENDINGS)
        or stem.startswith(("test_", "test-"))
        or (extension in _CLASS_PER_FILE and stem.endswith(("Test", "Tests")))
        or name.endswith("_spec.rb")
    )
    return Role.TEST if is_test else Role.SOURCE
