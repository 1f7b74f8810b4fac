"""Which file a path, import or link names. In each line, `‸` stands before the cursor."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fff_tui.errors import UserError
from fff_tui.repo.snapshot import FileSet
from fff_tui.sources.file_links import linked_files
from tests.support.repos import write

GUIDE = (
    "\ufeff# Guide\n- ```\n  # Set up\n  ```\n## Set up\n## Set up\nThe `C` [API](x)!\n---\n<a id='old'></a>\n## Café\n"
)
EMPTY = """
    Makefile docs/conf.py docs/api.rst docs/deploy/index.rst docs/deploy/nginx.rst docs/img/a(1).png
    src/flask/__init__.py src/flask/json/__init__.py src/flask/json/tag.py src/flask/requests.py src/flask/sansio/app.py
    tests/test_a.py tests/helper.py tests/fixtures/numpy.py plugin/pyproject.toml plugin/src/extra/__init__.py
    examples/celery.py admin/templates/admin/base.html admin/templates/admin/page.html admin/views.py
    one/templates/form.html two/templates/form.html two/views.py
    web/src/main.ts web/src/cart.ts web/src/ui/index.tsx web/src/react.ts web/src/old.js web/src/old.d.ts web/pkg/go.js
    web/css/main.scss web/css/_colours.scss web/css/parts/_index.scss web/css/math.scss
    c/src/a.c c/src/a.h c/include/lib/b.h c/include/stdio.h c/compat/lib/zlib.h x86/asm/io.h arm/asm/io.h
    rs/src/net/tcp.rs rs/src/net/udp/mod.rs rs/src/sys/unix.rs rs/src/log.rs rs/tests/it.rs rs/tests/common/mod.rs
    go/main.go go/errors/e.go go/internal/db/db.go
    jvm/src/main/java/com/a/B.java jvm/src/main/java/com/a/List.java jvm/src/main/kotlin/jvm.kt
    rb/lib/shop.rb rb/lib/shop/json.rb rb/test/helper.rb rb/test/a_test.rb php/src/Cart/Item.php php/index.php
    lua/shop/init.lua lua/shop/string.lua bin/run.sh bin/lib/log.sh .bashrc packages/kit/src/index.ts
"""
CONTENTS = dict.fromkeys(EMPTY.split(), "") | {
    "docs/my guide.md": GUIDE.replace("\n", "\r\n"),
    "README.md": "[set up]: docs/my%20guide.md#set-up\n",
    "src/flask/app.py": "class Flask: ...\n",
    "web/tsconfig.json": '{\n// note\n"compilerOptions": {"paths": {"#ui": ["src/ui"], "@app/*": ["./src/*"]}}}',
    "web/pkg/package.json": '{"main": "go.js"}',
    "rs/Cargo.toml": '[package]\nname = "my-net"\n',
    "rs/src/lib.rs": 'mod net;\n#[path = "sys/unix.rs"]\nmod os;\n',
    "rs/src/net.rs": "mod tcp;\nuse super::*;\nmod tests {\n    use super::*;\n}\n",
    "packages/kit/package.json": '{"name": "@shop/kit"}',
    "jvm/src/main/kotlin/com/k/Api.kt": "internal fun <T> List<T>.fetch() = 1\n",
    "go/go.mod": "module example.com/shop\r\n",
    "php/composer.json": '{"autoload": {"psr-4": {"Shop\\\\": "src/"}}}',
}
FILES = FileSet(CONTENTS)

# Under each file's name, its lines and what they lead to. After `!` is what the message must name.
CASES = r"""
README.md
    see ‸src/flask/app.py:12.                           → src/flask/app.py:12
    ‸see `flask/app.py#L3` or Makefile                  → src/flask/app.py:3
    src/flask/app.py, and no‸thing else                 → src/flask/app.py
    the Make‸file                                       → Makefile
    in ‸docs/deploy                                     → docs/deploy/
    ‸gone/app.py or src/flask/app.py                    → !gone/app.py
    [a](Makefile) [the ‸guide](docs/my%20guide.md "T")  → docs/my guide.md
    [a](<docs/my guide.md#‸set-up>)                     → docs/my guide.md:5
    [a](docs/my%20guide.md#set-up-1)                    → docs/my guide.md:6
    [a](docs/my%20guide.md#the-c-api)                   → docs/my guide.md:7
    [a](docs/my%20guide.md#old)                         → docs/my guide.md:9
    [a](docs/my%20guide.md#caf%C3%A9)                   → docs/my guide.md:10
    [a](docs/my%20guide.md#gone)                        → docs/my guide.md
    wrapped text](docs/my%20guide.md#set-up)            → docs/my guide.md:5
    ![a](docs/img/a(1).png)                             → docs/img/a(1).png
    [![a](https://x.example/a.svg)](docs)               → docs/
    [id]: /src/flask/app.py#L2-L4                       → src/flask/app.py:2
    [README.md](https://x.example/README.md)            → !https://x.example/README.md is outside
    at https://x.example/‸src/flask/app.py.             → !https://x.example/src/flask/app.py is outside
    the [‸guide][Set up] and [more](Makefile)           → docs/my guide.md:5
    the ‸[set up]                                       → docs/my guide.md:5
    only words                                          → !This line names no file
docs/my guide.md
    [top](#guide)                                       → docs/my guide.md:1
    [a](../README.md)                                   → README.md
    [a](README.md)                                      → !README.md
    [a](../../README.md)                                → !../../README.md
docs/deploy/index.rst
    :doc:`nginx`                                        → docs/deploy/nginx.rst
    :doc:`The ‸API </api>`                              → docs/api.rst
    :doc:`werkzeug:api`                                 → !werkzeug:api
    ‸   nginx                                           → docs/deploy/nginx.rst
src/flask/app.py
    import json                                         → !json is not a file of this repository.
    import requests                                     → !requests
    from json import ‸tag                               → !json
    import os, ‸flask.json.tag as t                     → src/flask/json/tag.py
    from . import json                                  → src/flask/json/__init__.py
    from . import json, ‸Flask                          → src/flask/__init__.py
    from .‸json import tag                              → src/flask/json/__init__.py
    from .json import tag                               → src/flask/json/tag.py
    from .json import (dumps, tag as ‸t)                → src/flask/json/tag.py
    from .sansio.app import App                         → src/flask/sansio/app.py
    from .‸sansio import app                            → src/flask/sansio/
tests/test_a.py
    import helper                                       → tests/helper.py
    import numpy as np                                  → !numpy
    import extra                                        → plugin/src/extra/__init__.py
    mock.patch("flask.app.Flask.run")                   → src/flask/app.py
    run("flask.app:Flask")                              → src/flask/app.py
    open(‸"helper.json")                                → !helper.json
examples/celery.py
    from celery import Celery                           → !celery
two/views.py
    render(request, "admin/base.html")                  → admin/templates/admin/base.html
    render(request, "form.html")                        → two/templates/form.html
    render(request, "base.html")                        → !base.html
admin/templates/admin/page.html
    {% extends "admin/base.html" %}                     → admin/templates/admin/base.html
    {% include 'form.html' %}                           → one/templates/form.html, two/templates/form.html
web/src/main.ts
    import React from 'react'                           → !react
    import { ‸a } from "./cart.js";                     → web/src/cart.ts
    } from './ui'                                       → web/src/ui/index.tsx
    const a = await import('@/cart')                    → web/src/cart.ts
    export * from '~/ui'                                → web/src/ui/index.tsx
    import '@app/cart'                                  → web/src/cart.ts
    import '@shop/kit'                                  → packages/kit/src/index.ts
    import '@other/kit'                                 → !@other/kit
    import '#ui'                                        → web/src/ui/index.tsx
    import '../css/main.scss?inline'                    → web/css/main.scss
web/pkg/go.js
    require('../src/old')                               → web/src/old.js
    require('./')                                       → web/pkg/go.js
web/css/main.scss
    @use "colours" as c;                                → web/css/_colours.scss
    @import 'colours', ‸'parts';                        → web/css/parts/_index.scss
    @use "sass:math";                                   → !sass:math
c/src/a.c
    #include "a.h"                                      → c/src/a.h
    # include <lib/b.h>                                 → c/include/lib/b.h
    #include <asm/io.h>                                 → arm/asm/io.h, x86/asm/io.h
    #include <‸stdio.h>                                 → !stdio.h
    #include <zlib.h>                                   → !zlib.h
rs/src/lib.rs
    pub(crate) mod net;                                 → rs/src/net.rs
    mod os;                                             → rs/src/sys/unix.rs
    use net::tcp::Stream;                               → rs/src/net/tcp.rs
    use log::info;                                      → !log::info
rs/src/net.rs
    mod udp;                                            → rs/src/net/udp/mod.rs
    use super::*;                                       → rs/src/lib.rs
    ‸    use super::*;                                  → rs/src/net.rs
    use crate::{net::{tcp, udp}, ‸log as l};            → rs/src/log.rs
    use crate::{net::{tcp, ‸udp::Socket}, log};         → rs/src/net/udp/mod.rs
rs/src/net/udp/mod.rs
    let a = super::tcp::connect();                      → rs/src/net/tcp.rs
rs/tests/it.rs
    mod common;                                         → rs/tests/common/mod.rs
    use my_net::net::Addr;                              → rs/src/net.rs
go/main.go
    import "errors"                                     → !errors
    ‸  store "example.com/shop/internal/db" // why      → go/internal/db/
    import "example.com/shopping/errors"                → !example.com/shopping/errors
jvm/src/main/kotlin/com/k/Api.kt
    import com.a.B.Inner as C                           → jvm/src/main/java/com/a/B.java
    import com.a.*                                      → jvm/src/main/java/com/a/
jvm/src/main/java/com/a/B.java
    import static com.k.Api.get;                        → jvm/src/main/kotlin/com/k/Api.kt
    import com.k.fetch                                  → jvm/src/main/kotlin/com/k/Api.kt
    import kotlin.jvm.JvmName                           → !kotlin.jvm.JvmName
    import java.util.List;                              → !java.util.List
rb/test/a_test.rb
    require 'shop/json'                                 → rb/lib/shop/json.rb
    require "helper"                                    → rb/test/helper.rb
    require_relative '../lib/shop'                      → rb/lib/shop.rb
rb/lib/shop/json.rb
    require 'json'                                      → !json
php/index.php
    use Shop\Cart\Item as I;                            → php/src/Cart/Item.php
    use Other\Cart\Item;                                → !Other
    require __DIR__ . '/src/Cart/Item.php';             → php/src/Cart/Item.php
lua/shop/string.lua
    local shop = require("shop")                        → lua/shop/init.lua
    require "string"                                    → !string
bin/run.sh
    source "$(dirname "$0")/lib/log.sh"                 → bin/lib/log.sh
    . "${ROOT}"/bin/lib/log.sh                          → bin/lib/log.sh
    source $HOME/.bashrc                                → !$HOME/.bashrc
    . ~/.bashrc                                         → !~/.bashrc
"""


def cases():
    for row in CASES.strip().split("\n"):
        if not row.startswith(" "):
            origin = row
        else:
            line, expected = row[4:].split("→ ")
            yield origin, line.rstrip(), expected


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    write(root := tmp_path_factory.mktemp("links"), CONTENTS)
    return root


def test_what_each_line_leads_to(root):
    wrong = []
    for origin, line, expected in cases():
        try:
            found = linked_files(root, FILES, origin, line.replace("‸", ""), max(0, line.find("‸")))
            answer = ", ".join(f"{path}:{number}" if number else path for path, number in found)
        except UserError as error:
            answer = f"!{error}"[: len(expected)] if expected.startswith("!") else str(error)
        if answer != expected:
            wrong.append(f"{origin}: {line} → {answer}")
    assert not wrong, "\n".join(wrong)


def test_a_go_module_at_the_top(tmp_path):
    write(tmp_path, {"go.mod": "module example.com/shop\n"})
    assert linked_files(tmp_path, FileSet(["go.mod"]), "cmd/a.go", 'import "example.com/shop"', 0) == [("./", 0)]


def test_a_huge_line_is_read_only_near_the_cursor(root):
    half = "[(a" * 1_000_000
    assert linked_files(root, FILES, "README.md", f"{half} bin/run.sh {half}", len(half) + 3) == [("bin/run.sh", 0)]


PIECES = [
    *"[](){}<>/\\.,:;#%*'\"` \0\ud800a",
    "..",
    "::",
    "use ",
    "super",
    "from ",
    "import ",
    "require ",
    "net",
    "docs",
]


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(list(cases())),
    st.lists(st.sampled_from(PIECES), max_size=5),
    st.integers(0, 40),
    st.integers(0, 60),
)
def test_any_line_gives_what_exists_or_says_why_not(root, case, pieces, at, column):
    origin, line, _ = case
    try:
        found = linked_files(root, FILES, origin, line[:at] + "".join(pieces) + line[at:], column)
    except UserError:
        return
    assert found
    assert all(path in FILES.members or path[:-1] in {*FILES.folders, "."} for path, _ in found)
