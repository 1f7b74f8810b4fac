"""Definitions, scopes and imports in each language, and the worker that finds them."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from textwrap import dedent

import psutil
import pytest

from fff_tui.match.regex import escape
from fff_tui.match.symbol_names import SymbolQuery
from fff_tui.repo.snapshot import FileSet
from fff_tui.resolve.answers import Bearing
from fff_tui.resolve.questions import Questions
from fff_tui.resolve.repository import Repository
from fff_tui.runtime.tasks import Tasks
from fff_tui.syntax.extraction import outline_of
from fff_tui.syntax.imports import may_import
from fff_tui.syntax.languages import LANGUAGES, MAX_PARSED_BYTES, language_of, names_in
from fff_tui.syntax.outline import CALLABLES, MAX_DEFINITIONS, TYPES, Cause, Import, Unparsed
from fff_tui.syntax.parsers import Parsers
from fff_tui.syntax.prefilter import may_define, shape_test
from fff_tui.syntax.protocol import Cache
from tests.support.processes import running

# After each line's «, what it defines: a kind and a dotted name, with a ? for a declaration.
SAMPLES = {
    "a.py": """
        LIMIT, other = 1, 2                 « constant LIMIT, variable other
        other = 3
        type Pair[T] = tuple[T, T]          « type Pair
        class Shop(Base):                   « class Shop
            name: str = ""                  « field Shop.name
            def __init__(self):             « method Shop.__init__
                local = self.name = 1
                self.stock = []             « field Shop.stock
            @property
            async def total(self):          « method Shop.total
                def add(a): ...             « function Shop.total.add
        """,
    "a.js": """
        const fs = require("fs");           « variable? fs
        export const LIMIT = 1;             « constant LIMIT
        export const load = async () => {   « function load
          const local = 1;
        };
        class Shop extends Base {           « class Shop
          #count = 0;                       « field Shop.#count
          constructor() {                   « method Shop.constructor
            this.stock = [];                « field Shop.stock
          }
        }
        Old.prototype.run = function () {}; « function Old.run
        var api = {                         « variable api
          fetch: function () {},            « method api.fetch
        };
        test("x", () => { let local; });    « test x
        """,
    "a.ts": """
        export interface Item {             « interface Item
          price: number;                    « field Item.price
          tax(): number;                    « method? Item.tax
        }
        type Id = string;                   « type Id
        enum Size { Small, Large = 2 }      « enum Size, enumerator Size.Small, enumerator Size.Large
        namespace Store {                   « module Store
          export abstract class Shop {      « class Store.Shop
            constructor(private id: Id) {}  « method Store.Shop.constructor, field Store.Shop.id
          }
        }
        function find(a: { b: 1 }): void;   « function? find
        """,
    "a.tsx": """
        export const App = () => <p>a</p>;  « function App
        export function Row<T>(p: T) {}     « function Row
        """,
    "a.go": """
        package shop
        const (
            Small Size = iota               « constant Small
            Large                           « constant Large
        )
        var a, b = 1, 2                     « variable a, variable b
        type Shop[T any] struct {           « struct Shop
            stock []T                       « field Shop.stock
        }
        type Seller interface {             « interface Seller
            Sell() error                    « method? Seller.Sell
        }
        func (s *Shop[T]) Sell() error {    « method Shop.Sell
            var local int
        }
        func New() {}                       « function New
        """,
    "a.rs": """
        pub const LIMIT: u8 = 1;            « constant LIMIT
        macro_rules! log { () => {} }       « macro log
        pub struct Shop<T> { stock: T }     « struct Shop, field Shop.stock
        enum Size { Small }                 « enum Size, enumerator Size.Small
        trait Sell { fn sell(&self); }      « trait Sell, method? Sell.sell
        impl<T> Sell for Shop<T> {          « extension? Shop
            fn sell(&self) { let x = 1; }   « method Shop.sell
        }
        mod inner {                         « module inner
            pub(crate) fn run() {}          « function inner.run
        }
        """,
    "macros.rs": """
        cfg_net! { pub struct Socket;       « struct Socket
            impl Socket { fn bind() {} } }  « extension? Socket, method Socket.bind
        cfg_if! {
            if #[cfg(unix)] { fn a() {} }   « function a
            else { cfg_b! { const fn b() { let local = 1; } } }  « function b
        }
        lazy_static! { static ref NAMES: Vec<&'static str> = vec![]; }  « constant NAMES
        thread_local!(static DEPTH: u8 = const { 1 });  « constant DEPTH
        bitflags! {
            pub struct Flags: u32 {         « struct Flags
                const READ = 1;             « constant Flags.READ
            }
            struct Bare: c_int { A; }       « struct Bare
            impl Old: u8 { const B = 1; }   « extension? Old, constant Old.B
        }
        impl Shop {                         « extension? Shop
            cfg_rt! { pub async fn sell() {} }  « method Shop.sell
        }
        pin! { struct Pinned { #[pin] a: u8 } }  « struct Pinned, field Pinned.a
        macro_rules! make {                 « macro make
            ($name:ident) => { $(
                fn $name() {}
                pub struct Each;            « struct make.Each
            )* }
        }
        fn run() { assert!(a as *const u8 == b); m! { static LOCAL: u8 = 1; } }  « function run
        """,
    "targets.py": """
        a = b = 1                           « variable a, variable b
        (c, d), *e = [f, g] = h()           « variable c, variable d, variable e, variable f, variable g
        class Point:                        « class Point
            def move(self):                 « method Point.move
                self.x, self.y = 1, 2       « field Point.x, field Point.y
                self.v = self.w = 0         « field Point.v, field Point.w
        """,
    "wrapped.js": """
        Map.prototype.zoom = debounce(function () {}, 5);  « function Map.zoom
        Map.prototype.pan = throttle(pan);  « function Map.pan
        module.exports = {
          save: wrap(async () => {}),       « method save
          load: _.once(retry(() => {})),    « method load
          ids: items.map((item) => item.id),
        };
        exports.a = exports.b = function () {};  « variable a, function b
        var { c, d = 1, ...e } = f;         « constant? c, constant? d, constant? e
        """,
    "Rakefile": """
        task :build do end                  « method build
        task default: :build                « method default
        class Post                          « class Post
          scope :recent, -> { all }         « method Post.recent
          has_many :tags, through: :links   « field Post.tags
          delegate :a, :b, to: :author      « field Post.a, field Post.b
          def_delegators :@tags, :size      « method? Post.size
          define_method("draft") { }        « method Post.draft
          Pair = Struct.new(:left) do       « class Post.Pair, field Post.Pair.left
            def swap; end                   « method Post.Pair.swap
          end
        end
        scope :admin do end
        """,
    "misread.kt": """
        class Cat { val name = 1 }          « class Cat, field Cat.name
        class Dog { val age = 2 }           « class Dog, field Dog.age
        fun feed() {}                       « function feed
        context(l: Log)
        fun f() {}                          « function f
        @Target(FILE)
        annotation class Marked             « class Marked
        class Bytes                         « class Bytes
        internal constructor(val data: Int) : List<Int> by listOf() {  « field Bytes.data
          val size by lazy { val local = 1 }  « field Bytes.size
        }
        """,
    "Branches.cs": """
        class Shop {                        « class Shop
        #if NET
          [Fact]
          void Quick() {}                   « method Shop.Quick
        #else
          [Fact]
          void Slow() {}                    « method Shop.Slow
        #endif
        }
        """,
    "module.cppm": """
        module;
        export module m;
        import std;
        export import :part;
        export class Shape {};              « class Shape
        export struct Pt {};                « struct Pt
        export { int count; }               « variable count
        export template <class T> T id(T t) { return t; }  « function id
        """,
    "qt.h": """
        class View : public QWidget {       « class View
          Q_OBJECT
          Q_PROPERTY(int size READ size)
        public slots:
          void first();                     « method? View.first
        signals:
          void changed(int);                « method? View.changed
        private Q_SLOTS:
          CONSTEXPR View(int a) : a_(a) {}  « constructor View.View
        };
        """,
    "a.c": """
        #define MAX(a, b) ((a) > (b))       « macro MAX
        typedef struct {
            int x, *y[2];                   « field point.x, field point.y
        } point;                            « type point
        typedef void (*handler)(int);       « type handler
        enum size { SMALL, LARGE };         « enum size, enumerator size.SMALL, enumerator size.LARGE
        struct shop {                       « struct shop
            int (*sell)(void);              « field shop.sell
        };
        extern int count;                   « variable? count
        char **split(char *text);           « function? split
        static struct shop *
        open_shop(void)                     « function open_shop
        {
            struct shop *local;
        }
        """,
    "kernel.h": """
        static __always_inline __alloc_size(1) void *kmalloc(size_t size)   « function kmalloc
        {
            list_for_each(a, b) { }
        }
        void *__kmalloc(size_t size) __assume_aligned __alloc_size(1);      « function? __kmalloc
        EXPORT_SYMBOL(kmalloc);
        struct inode {                                                      « struct inode
        #ifdef CONFIG_A
        #define HAS_ACL 1                                                   « macro HAS_ACL
            struct acl __rcu *acl;                                          « field inode.acl
        #endif
            __u32 class ____cacheline_aligned;                              « field inode.class
            char data[] __aligned(8);                                       « field inode.data
        } __randomize_layout;
        struct mask {                                                       « struct mask
            DECLARE_BITMAP(bits, 8);
        };
        #if 0
        it's not code {
        #endif
        #ifdef CONFIG_B
        static int __init start(int a) {                                    « function start
        #else
        static int __init start(void) {
        #endif
        }
        SYSCALL_DEFINE0(sync)                                               « function SYSCALL_DEFINE0(sync)
        {
        }
        typedef BOOL (WINAPI *callback)(void);                              « type callback
        int limit __read_mostly = 1;                                        « variable limit
        """,
    "a.cpp": """
        namespace a::b {                    « module? a.b
        template <class T>
        class API_EXPORT Shop final : Base {  « class a.b.Shop
         public:
          Shop() : size_(0) {               « constructor a.b.Shop.Shop
          }
          ~Shop();                          « method? a.b.Shop.~Shop
          bool operator==(Shop other);      « method? a.b.Shop.operator==
          using Id = int;                   « type a.b.Shop.Id
          int size_ GUARDED_BY(mutex_);     « field a.b.Shop.size_
        };
        }
        template <class T>
        T& Shop<T>::Sell(int n) {           « method Shop.Sell
          Lock lock(mutex_);
          using Local = int;                « type Shop.Sell.Local
        }
        TEST(Shop, Sells) {                 « function TEST(Shop,_Sells)
        }
        """,
    "cpp.h": """
        class Shop {                        « class Shop
          void Sell();                      « method? Shop.Sell
        };
        """,
    "methods.h": """
        struct Shop {                       « struct Shop
          bool Sells(Item &item) const {    « method Shop.Sells
          }
          int size;                         « field Shop.size
        };
        """,
    "A.java": """
        public class Shop {                 « class Shop
          static final int LIMIT = 1;       « constant Shop.LIMIT
          private int a, b;                 « field Shop.a, field Shop.b
          Shop() { int local; }             « constructor Shop.Shop
          @Override public <T> T sell() {}  « method Shop.sell
          interface Seller { void go(); }   « interface Shop.Seller, method? Shop.Seller.go
          enum Size { SMALL }               « enum Shop.Size, enumerator Shop.Size.SMALL
          record Item(int price) {}         « class Shop.Item, field Shop.Item.price
        }
        """,
    "A.cs": """
        namespace A.B {                     « module? A.B
          public class Shop {               « class A.B.Shop
            const int Limit = 1;            « constant A.B.Shop.Limit
            public int Size { get; }        « field A.B.Shop.Size
            public int Sell() => 1;         « method A.B.Shop.Sell
          }
          interface ISeller { void Go(); }  « interface A.B.ISeller, method? A.B.ISeller.Go
        }
        """,
    "a.kt": """
        const val LIMIT = 1                 « constant LIMIT
        typealias Id = String               « type Id
        interface Seller {                  « interface Seller
          fun sell()                        « method? Seller.sell
        }
        enum class Size { SMALL }           « enum Size, enumerator Size.SMALL
        class Shop(val id: Id, n: Int) {    « class Shop, field Shop.id
          var stock = 0                     « field Shop.stock
          init { val local = 1 }
        }
        fun <T> List<T>.total() = 1         « function total
        @OptIn(Api::class)
        actual class Last {                 « class Last
        }
        """,
    "a.swift": """
        let limit = 1                       « constant limit
        protocol Seller {                   « interface Seller
          func sell()                       « method? Seller.sell
        }
        enum Size { case small, large }     « enum Size, enumerator Size.small, enumerator Size.large
        struct Shop {                       « struct Shop
          var stock = 0                     « field Shop.stock
        }
        extension Shop {                    « extension? Shop
          public init() { let local = 1 }   « method Shop.init
          func sell() -> Int { 1 }          « method Shop.sell
        }
        """,
    "a.rb": """
        module Store                        « module Store
          class Admin::Shop < Base          « class Store.Admin.Shop
            LIMIT = 1                       « constant Store.Admin.Shop.LIMIT
            attr_reader :a, :b              « field Store.Admin.Shop.a, field Store.Admin.Shop.b
            def self.open; local = 1; end   « method Store.Admin.Shop.open
            def empty?; end                 « method Store.Admin.Shop.empty?
          end
          def helper; end                   « method Store.helper
        end
        """,
    "a.php": """
        <?php
        define('LIMIT', 1);                 « macro LIMIT
        function run() { $local = 1; }      « function run
        trait Sells {}                      « trait Sells
        abstract class Shop {               « class Shop
          const SIZE = OTHER;               « constant Shop.SIZE
          private $stock;                   « field Shop.stock
          abstract function sell();         « method? Shop.sell
        }
        """,
    "a.lua": """
        local other = require("other")      « variable? other
        local Shop = {}                     « variable Shop
        function Shop.open()                « function Shop.open
          local inner = 1
        end
        function Shop:sell() end            « method Shop.sell
        Shop.close = function() end         « function Shop.close
        local function helper() end         « function helper
        """,
    "a.sh": """
        export LIMIT=1                      « constant LIMIT
        LIMIT=2
        ONCE=1 make
        alias ll='ls -l' k=kubectl          « macro ll, macro k
        log::info() {                       « function log::info
          local inner=1
        }
        function run-all { :; }             « function run-all
        """,
    "a.md": """
        # Title                             « heading Title
        ```
        # not a heading
        ```
        Set up                              « heading Title.Set_up
        ------
        ### Deep                            « heading Title.Set_up.Deep
        ## Use                              « heading Title.Use
        """,
    "a.vue": """
        <template><p @click="save">function no() {} é</p></template>
        <!-- <script>function no() {}</script> -->
        <script>
        export default {
          methods: {
            save() {},                      « method save
          },
        }
        </script>
        <script setup lang="ts" generic="T extends Map<A, B>">
        interface Props { id: number }      « interface Props, field Props.id
        const count = ref<number>(0)        « constant count
        </script>
        """,
    "a.svelte": """
        <script context="module" lang='ts'>export type Id = string</script>     « type Id
        <script>
          export let count = 0;             « variable count
          $: doubled = count * 2;           « variable doubled
          $: count = 1;
        </script>
        {#if count}<b>{doubled}</b>{/if}
        """,
    "a.html": """
        <p>é</p><SCRIPT>var a = 1 // b</SCRIPT><script type=module>let c</script>   « variable a, variable c
        <script src="a.js" />
        <script type="application/ld+json">function no() {}</script>
        <script type="text/x-template">function no() {}</script>
        <script-list>function no() {}</script-list>
        <script type="text/javascript">
          var url = {% url "home" %};       « variable url
          function start() {}               « function start
        </script>
        """,
    "a.test.ts": """
        describe("Shop", () => {            « test Shop
          function helper() {}              « function helper
          const local = 1;
          it.only('sells', () => {});       « test Shop.sells
          describe.each([1])(`with %i`, () => {     « test Shop.with_%i
            test.skip.each`a`("b", () => {});       « test Shop.with_%i.b
          });
          it.todo("buys");                  « test Shop.buys
          pattern.test("no");
          test.step("no", () => {});
        });
        """,
    "a_spec.rb": """
        RSpec.describe Shop::Cart do        « test Shop::Cart
          let(:item) { 1 }                  « field item
          context "when full" do            « test Shop::Cart.when_full
            it('sells') { test "no" }       « test Shop::Cart.when_full.sells
          end
        end
        """,
    "a.json": """
        {
          // "no": 1
          "scripts": {                      « key scripts
            "build:css": "no",              « key scripts.build:css
          },
          "files": ["no", {"é": {"b": 1}}]  « key files, key files.é, key files.é.b
        }
        """,
    "a.toml": """
        name = "no = 1"                     « key name
        [tool.ruff]                         « key tool.ruff
        lint.select = { a = 1 }             « key tool.ruff.lint.select, key tool.ruff.lint.select.a
        "é b" = \'\'\'                         « key tool.ruff.é_b
        [no]
        \'\'\'
        [[bin]]                             « key bin
        path = 1                            « key bin.path
        """,
    "a.yaml": """
        "on": [push]                        « key on
        jobs:                               « key jobs
          test: &base                       « key jobs.test
            {{- if .Values.no }}
            image: {{ .a }}:{{ .b }}        « key jobs.test.image
            {{- end }}
            steps:                          « key jobs.test.steps
            - run: |                        « key jobs.test.steps.run
                no: 1
              with: {a: 1}                  « key jobs.test.steps.with, key jobs.test.steps.with.a
        ---
        kind: Pod                           « key kind
        """,
    "a.css": """
        /* .no { } */
        @import url(//host/a.css);
        :root { --gap: 1px }                « selector :root, key :root.--gap
        a:is(b, c),                         « selector a:is(b,_c)
        [d="{,"] > .e {                     « selector [d="{,"]_>_.e
          content: "}";
        }
        @media (width > 1px) {              « selector @media_(width_>_1px)
          #f { color: red }                 « selector @media_(width_>_1px).#f
        }
        @keyframes spin { from {} 50% {} }  « selector @keyframes_spin
        """,
    "a.scss": """
        // it's .no { }
        $gap: 1px !default;                 « variable $gap
        $gap: 2px;
        @function half($a) { @return $a; }  « function half
        @mixin wide-card($a: 1) {           « mixin wide-card
          $local: 1;
          @if $a { &:hover { a: b } }       « selector wide-card.&:hover
        }
        %card-#{$gap} {                     « selector %card-#{$gap}
          font: { size: 1px }
          @include wide-card { &__title {} }        « selector %card-#{$gap}.&__title
        }
        """,
    "Makefile": """
        # no: 1
        .PHONY: all
        export CC ?= gcc                    « constant CC
        CC := cc
        flags += no:1
        sources = a \\                      « variable sources
          no: b
        all clean-all: $(sources:.c=.o)     « target all, target clean-all
        \tno=1 make no: 1
        ifeq ($(CC),a:b)
        \tno = 1
        endif
        all: no = 1
        $(info no: 1)
        define run                          « macro run
        no: 1
        endef
        $(call a, b:c)/%.o:: %.c ; no=1     « target $(call_a,_b:c)/%.o
        """,
}


CODE_SAMPLES = [path for path in SAMPLES if language_of(path).has_definitions]


def split_sample(path):
    rows = [line.partition("«") for line in dedent(SAMPLES[path]).strip().split("\n")]
    expected = [(number, item.strip()) for number, row in enumerate(rows, 1) for item in row[2].split(", ") if item]
    return [row[0].rstrip() for row in rows], expected


def outline(path, text):
    return outline_of(dedent(text).encode(errors="surrogateescape"), language_of(path))


def describe(definition):
    name = ".".join(filter(None, [definition.container, definition.name])).replace(" ", "_")
    return f"{definition.kind}{'?' if definition.is_declaration else ''} {name}"


def names(definitions):
    return [definition.name for definition in definitions]


def test_every_language_has_a_sample():
    assert set(map(language_of, SAMPLES)) == set(LANGUAGES)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", SAMPLES)
def test_the_definitions_of_each_language(path, line_end):
    lines, expected = split_sample(path)
    definitions = outline(path, line_end.join([*lines, ""])).definitions
    assert [(found.line, describe(found)) for found in definitions] == expected
    assert [lines[found.line - 1][found.start : found.end] for found in definitions] == names(definitions)


@pytest.mark.parametrize("path", SAMPLES)
def test_any_part_of_a_file_can_be_parsed(path):
    text = "\n".join(split_sample(path)[0])
    for cut in range(0, len(text), 13):
        for part in (text[:cut], text[cut:]):
            lines = part.split("\n")
            for found in outline_of(part.encode(), language_of(path)).definitions:
                assert lines[found.line - 1][found.start : found.end] == found.name


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def before(): pass\n\ndef broken(a,\n\nclass After:\n    pass\n"),
        ("a.sh", 'before() {\n echo "${a:+${a};}1"\n}\n\nAfter() {\n echo "${a:+${a};}2"\n}\n'),
        ("a.kt", "class before\ninternal constructor(\n  val a: B,\n) : C {\n\n  fun After() {\n  }\n}\n"),
        ("a.c", "int before(void) {}\nint broken(void) { if (a {}\nstruct After { int a; };"),
        ("a.ts", "function before() {}\n\ninterface broken {\n  <A>(a: [A, (\n}\n\nexport class After {}\n"),
    ],
)
def test_a_file_with_errors_gives_what_can_be_found(path, text):
    assert {"before", "After"} <= set(names(outline(path, text).definitions))


# A function, with a place for a faulty line, and what comes after it.
AROUND_A_FAULT = {
    "a.py": "class A:\n  def broken(self):\n    {}\n  def member(self):\n    local = 1\nclass After: pass",
    "a.rb": "class A\n  def broken\n    {}\n  end\n  def member\n    local = 1\n  end\nend\nclass After\nend",
    "a.lua": "function A.broken()\n  {}\nend\nfunction A.member()\n  local x = 1\nend\nfunction After()\nend",
    "a.go": "func (A) broken() {\n  {}\n}\nfunc (A) member() {\n  var local = 1\n}\ntype After int",
    "a.c": "int broken(void) {\n  {}\n}\nstruct A {\n  int member;\n};\nint After(void) {\n  int local;\n}",
    **{
        path: f"{opening} A {{\n  {function} broken() {{\n    {{}}\n  }}\n"
        f"  {function} member() {{\n    {local} = 1;\n  }}\n}};\n{opening.split()[-1]} After {{\n}};"
        for path, opening, function, local in [
            ("a.js", "class", "async", "let local"),
            ("a.ts", "class", "async", "let local"),
            ("a.rs", "trait", "fn", "const LOCAL: u8"),
            ("a.cpp", "class", "void", "int local"),
            ("A.java", "class", "void", "int local"),
            ("A.cs", "class", "void", "int local"),
            ("a.kt", "class", "fun", "val local"),
            ("a.swift", "class", "func", "let local"),
            ("a.php", "<?php\nclass", "function", "$local"),
        ]
    },
}


@pytest.mark.parametrize("fault", ["novel(a: B) ~> ?? c", "x = call(a,", "if (a) {", "x = ] }", 'x = "open'])
@pytest.mark.parametrize("path", AROUND_A_FAULT)
def test_what_a_grammar_trips_on_costs_only_itself(path, fault):
    definitions = outline(path, AROUND_A_FAULT[path].replace("{}", fault) + "\n").definitions
    after = [(found.container, found.name) for found in definitions if found.name not in ("A", "broken")]
    assert after == [("A", "member"), ("", "After")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "class A[novel $]:\n  member = 1\n"),
        ("a.ts", "class A<novel ~ T> {\n  member = 1\n}\n"),
        ("A.java", "class A\n    implements B {\n  static {\n    if (b) {\n  }\n  int member;\n}\n"),
        ("a.swift", "struct A<let ~ n> where ?? {\n  var member = 1\n}\n"),
    ],
)
def test_a_faulty_class_keeps_its_members(path, text):
    assert [(found.container, found.name) for found in outline(path, text).definitions] == [("", "A"), ("A", "member")]


def test_a_faulty_branch_does_not_adopt_the_next():
    text = "if a:\n  def first(self, $): pass\nelse:\n  def second(): pass\n"
    assert [(found.container, found.name) for found in outline("a.py", text).definitions] == [
        ("", "first"),
        ("", "second"),
    ]


def test_a_long_run_of_comments_does_not_hide_the_end_of_a_string():
    text = 'a = """\n' + "# no\n" * 30 + '# """\n' + "# no\n" * 30 + "def after(): pass\n"
    assert [(found.name, found.line) for found in outline("a.py", text).definitions] == [("a", 1), ("after", 63)]


@pytest.mark.parametrize(
    ("name", "first_line", "expected"),
    [
        ("deploy", "#!/usr/bin/env python3", "Python"),
        ("deploy", "#!/usr/bin/env -S python3.12 -u\r", "Python"),
        ("deploy.cgi", "#! /usr/local/bin/ruby -w", "Ruby"),
        ("deploy", "#!/bin/sh", "Bash"),
        ("deploy", "#!/usr/bin/env node", "JavaScript"),
        ("artisan", "<?php", "PHP"),
        (".bashrc", "", "Bash"),
        ("deploy.py", "#!/bin/sh", "Python"),
        ("deploy", "#!/home/python/bin/perl", None),
        ("notes", "python", None),
        ("rules", "#!/usr/bin/make -f", "Make"),
        ("Makefile.lib", "", "Make"),
        ("Makefile.PL", "", None),
    ],
)
def test_a_file_is_known_by_its_name_or_else_its_first_line(write, name, first_line, expected):
    language = language_of(write(name, f"{first_line}\nsh\n"))
    assert (language and language.name) == expected


def test_columns_count_characters_and_invalid_bytes():
    text = "/* é\udcff日 */ int größe, b;"
    assert [text[found.start : found.end] for found in outline("a.c", text).definitions] == ["größe", "b"]


def test_the_scopes_of_a_line():
    found = outline("a.py", "class A:\n    x = 1\n    def f(self):\n        pass\n\n    def g(self): pass\ny = 1\n")
    scopes = [" ".join(names(found.scopes_at(line))) for line in range(1, 9)]
    assert scopes == ["A", "A", "A f", "A f", "A", "A g", "", ""]
    assert [definition.depth for definition in found.definitions] == [0, 1, 1, 1, 0]


def test_a_heading_lasts_until_the_next_of_its_level():
    found = outline("a.md", "# A\n## B\ntext\n## C\n# D\ntext\n")
    assert [(heading.line, heading.last_line) for heading in found.definitions] == [(1, 4), (2, 3), (4, 4), (5, 6)]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "import a.b as c\nfrom .d import e, f as g", ["a.b||c", ".d|e|", ".d|f|g"]),
        ("a.ts", "import a, {b, c as d} from './e'\nimport 'f'", ["./e||a", "./e|b|", "./e|c|d", "f||"]),
        ("a.js", "const {a} = require('b')\nexport * from 'c'", ["b|a|", "c||"]),
        ("a.go", 'package p\nimport (\n"a/b"\nc "d"\n)', ["a/b||", "d||c"]),
        ("a.rs", "use a::b::{C, D as E};\nuse f::G;\nmod h;", ["a::b|C|", "a::b|D|E", "f|G|", "h||"]),
        ("a.c", '#include <a/b.h>\n# include "c.h"', ["a/b.h||", "c.h||"]),
        ("A.java", "import a.B;\nimport c.d.*;\nimport static e.F.g;", ["a.B|B|", "c.d||", "e.F|g|"]),
        ("A.cs", "using A.B;\nusing C = D.E;", ["A.B||", "D.E||C"]),
        ("a.kt", "import a.B\nimport c.D as E\nimport f.*\n", ["a.B|B|", "c.D|D|E", "f||"]),
        ("a.swift", "import Foundation", ["Foundation||"]),
        ("a.rb", "require 'a/b'", ["a/b||"]),
        ("a.php", "<?php use A\\B as C; require 'd.php';", ["A\\B|B|C", "d.php||"]),
        ("a.lua", "local a = require 'b.c'", ["b.c||"]),
        ("a.sh", "source lib/a.sh", ["lib/a.sh||"]),
    ],
)
def test_imports(path, text, expected):
    assert ["|".join(entry) for entry in outline(path, text).imports] == expected


def test_where_a_name_is_imported_from():
    found = outline("a.py", "from a import b as c\nfrom d import b")
    assert (found.imports_of("b"), found.imports_of("c")) == ([Import("d", "b")], [Import("a", "b", "c")])


@pytest.mark.parametrize(
    ("entry", "from_path", "imported", "other"),
    [
        (Import("shop.db.models"), "a.py", "src/shop/db/models.py", "shop/gis/db/models.py"),
        (Import("shop.db", "models"), "a.py", "shop/db/models/base.py", "shop/forms/models.py"),
        (Import("..util", "run"), "a/b/c.py", "a/util/__init__.py", "a/b/util.py"),
        (Import("./list.js"), "web/app.ts", "web/list.ts", "other/web/list.ts"),
        (Import("../ui"), "web/a/app.ts", "web/ui/index.tsx", "ui/index.tsx"),
        (Import("example.com/shop/pkg/db"), "main.go", "pkg/db/open.go", "cmd/db/open.go"),
        (Import("crate::net::tcp", "Stream"), "src/lib.rs", "src/net/tcp/mod.rs", "src/net/udp.rs"),
        (Import("flask.json", "dumps"), "a.py", "src/flask/json/__init__.py", "src/flask/__init__.py"),
        (Import("./Card.vue", alias="Card"), "ui/List.vue", "ui/Card.vue", "ui/Cart.vue"),
        (Import("linux/slab.h"), "fs/a.c", "include/linux/slab.h", "mm/slab.h"),
        (Import("a.b.C", "C"), "X.java", "src/main/java/a/b/C.java", "src/main/java/a/b/D.java"),
        (Import("Shop\\Http\\Client", "Client"), "a.php", "src/Http/Client.php", "src/Mail/Client.php"),
    ],
)
def test_which_files_an_import_may_mean(entry, from_path, imported, other):
    assert may_import([entry], from_path, imported)
    assert not may_import([entry], from_path, other)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'yes("é no", f"no {yes} no")  # no\n"""\nno\n"""\nyes'),
        ("a.js", "yes(`no ${yes('no')} no`) /* no */"),
        ("a.tsx", "yes('no') // no"),
        ("a.go", "var yes = `no` // no"),
        ("a.rs", '/// no\nconst yes: A = r"no";'),
        ("a.c", '#define yes yes\nint yes(void) { yes("no"); /* no */ }'),
        ("a.cpp", 'auto yes = R"(no)"; // no'),
        ("A.java", 'class yes { A yes = "no"; } // no'),
        ("A.cs", 'var yes = $"no {yes}"; // no'),
        ("a.kt", 'val yes = "no ${yes}" // no'),
        ("a.swift", 'let yes = "no \\(yes)" // no'),
        ("a.rb", 'yes "no #{yes}" # no'),
        ("a.php", '<?php yes("no $yes"); // no'),
        ("a.lua", "yes('no') -- no"),
        ("a.sh", 'yes "no $yes" # no'),
        ("a.vue", '<b :a="yes"/><script>yes("no") // no</script>'),
    ],
)
def test_code_is_told_from_comments_and_strings(tmp_path, path, text):
    (tmp_path / path).write_text(text, "utf-8")
    for word in ("yes", "no"):
        found = Questions(Repository(tmp_path, FileSet([path]))).uses(path, word, ()).occurrences
        assert {each.bearing is Bearing.PROSE for each in found} == {word == "no"}, found


@pytest.mark.parametrize("path", [path for path in CODE_SAMPLES if path not in ("a.svelte", "a.scss")])
def test_functions_and_types_are_shaped_like_definitions(path):
    lines, _ = split_sample(path)
    for found in outline(path, "\n".join([*lines, ""])).definitions:
        if found.kind in CALLABLES | TYPES and not found.is_declaration:
            name = escape(found.name.partition("(")[0])
            assert shape_test(name)(lines[found.line - 1]), found


@pytest.mark.parametrize("path", CODE_SAMPLES)
def test_no_definition_is_taken_for_a_use(path):
    lines, _ = split_sample(path)
    for found in outline(path, "\n".join([*lines, ""])).definitions:
        assert may_define(lines[found.line - 1], [(found.start, found.end)]), found


@pytest.mark.parametrize(
    "line",
    [
        "p = f(1, name);",
        "a->name = 1;",
        "name.b = 1",
        "x = name(1)",
        "struct name *a;",
        "// a name",
        " * a name",
        "from a import name",
    ],
)
def test_what_is_surely_a_use(line):
    assert not may_define(line, [re.search("name", line).span()])


@pytest.mark.parametrize(
    "line", ["record A(int? name);", "  return name = function () {", "# define name 1", "true || name=1"]
)
def test_what_only_resembles_a_use(line):
    assert may_define(line, [re.search("name", line).span()])


@pytest.mark.parametrize(
    ("line", "is_shaped"),
    [
        ("#define inode 1", True),
        ("struct inode {", True),
        ("struct inode;", False),
        ("\tstruct inode *inode;", False),
        ("static int f(struct inode *inode)", False),
        ("\tconst struct inode *other = NULL;", False),
        ("\tinode = find(a);", False),
        ("\tp = inode(a,", False),
        ("\tif (inode(a)) {", False),
        (" * frees the inode", False),
        ("def inode_of():", False),
    ],
)
def test_uses_are_not_shaped_like_definitions(line, is_shaped):
    assert shape_test("inode")(f"int a;\r\n{line}\r\nint b;") == is_shaped


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("a.py", "for _ in self.größe(0x1F, 1e5, '\\n'): return None", "größe"),
        ("a.js", "const $el = await this.#load(`${id}`).catch(x1)", "$el #load id catch x1"),
        ("a.rb", "return unless list.empty? && a!=b", "list empty? a b"),
        ("a.sh", 'if run-all --force "${name-default}"; then', "run-all name"),
        ("a.scss", "@include wide-card($gap-x);", "include wide-card $gap-x"),
        ("notes.txt", "if only", "if only"),
    ],
)
def test_the_names_of_a_line(path, line, expected):
    assert [line[start:end] for start, end in names_in(line, path)] == expected.split()


def test_the_cache_forgets_what_was_used_longest_ago():
    cache = Cache(25_000)
    cache.put("a", None, bytes(10_000))
    cache.put("b", None, bytes(10_000))
    cache.get("a", None)
    cache.put("c", None, bytes(10_000))
    assert [key for key in "abc" if cache.get(key, None)] == ["a", "c"]


def test_the_app_imports_no_grammar():
    script = "import sys, fff_tui.syntax.parsers, fff_tui.syntax.languages; print(*sys.modules)"
    assert b"tree_sitter" not in subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout


def workers():
    return running("fff_tui.syntax.worker")


def with_parsers(scenario, **options):
    async def run():
        parsers = Parsers(Tasks(), **options)
        try:
            await scenario(parsers)
        finally:
            await parsers.close()

    asyncio.run(run())
    assert workers() == []


@pytest.fixture
def write(tmp_path):
    def make(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return make


class Faulty:
    """A query that does to the worker what a faulty grammar would, at a definition of the right name."""

    def __init__(self, fifo):
        self.fifo = fifo

    def score(self, name, container, path):
        if name == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        if name == "hang":
            self.fifo.read_bytes()
        return 1


@pytest.fixture
def faulty(tmp_path, monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    os.mkfifo(tmp_path / "fifo")
    return Faulty(tmp_path / "fifo")


def test_answers_change_with_the_disk(write):
    async def scenario(parsers):
        assert workers() == []
        for name in ("first", "second_one"):
            file = write("a.py", f"\ufeffdef {name}(): 'text'\ndef other(): pass")
            for _ in range(2):
                assert names((await parsers.outline(file)).definitions) == [name, "other"]
                assert list(map(names, await parsers.definitions([file], SymbolQuery(name)))) == [[name]]

    with_parsers(scenario)


def test_each_refusal_has_its_cause(write, tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    os.mkfifo(tmp_path / "pipe")
    causes = {
        tmp_path / "pipe": Cause.NO_PARSER,
        write("a.txt", "a"): Cause.NO_PARSER,
        write("binary.py", b"\0"): Cause.NO_TEXT,
        tmp_path / "gone.py": Cause.NO_TEXT,
        tmp_path / "pipe.py": Cause.NO_TEXT,
        write("long.py", "\n" * (MAX_PARSED_BYTES + 1)): Cause.TOO_LARGE,
        write("many.h", "#define A\n" * (MAX_DEFINITIONS + 1)): Cause.TOO_LARGE,
    }

    async def scenario(parsers):
        *refusals, good = await parsers.definitions([*causes, write("a.py", "a = 1")], SymbolQuery("a"))
        assert [refusal.cause for refusal in refusals] == list(causes.values())
        assert names(good) == ["a"]
        with pytest.raises(Unparsed, match=r"^Too large: 2 MiB, over the limit of 2 MiB$"):
            await parsers.outline(tmp_path / "long.py")

    with_parsers(scenario)


def test_a_long_batch_keeps_its_order(write):
    files = [write(f"{number}.{'py' if number % 3 else 'txt'}", f"name{number} = 1") for number in range(150)]

    async def scenario(parsers):
        found = await parsers.definitions(files, SymbolQuery("name"))
        listed = [None if isinstance(answer, Unparsed) else names(answer) for answer in found]
        assert listed == [[f"name{number}"] if number % 3 else None for number in range(150)]

    with_parsers(scenario)


@pytest.mark.parametrize(("fault", "cause"), [("crash", Cause.CRASHED), ("hang", Cause.TOO_SLOW)])
def test_a_file_that_ends_the_worker_costs_only_itself_and_only_once(write, faulty, fault, cause):
    files = [write("a.py", "a = 1"), write("b.py", f"{fault} = 1"), write("c.py", "c = 1")]

    async def scenario(parsers):
        before, refusal, after = await parsers.definitions(files, faulty)
        assert (names(before), refusal.cause, names(after)) == (["a"], cause, ["c"])
        survivor = workers()
        assert (await parsers.definitions(files, faulty))[1].cause is cause
        assert workers() == survivor
        write("b.py", "mended = 1")
        assert names((await parsers.definitions(files, faulty))[1]) == ["mended"]

    with_parsers(scenario, seconds=1.5)


def test_an_outline_does_not_wait_for_a_search_and_cancelling_is_safe(write, faulty):
    stuck, other = write("a.py", "hang = 1"), write("b.py", "other = 1")

    async def scenario(parsers):
        search = asyncio.create_task(parsers.definitions([stuck], faulty))
        with await asyncio.to_thread(faulty.fifo.open, "wb"):
            assert names((await parsers.outline(other)).definitions) == ["other"]
            assert search.cancel()
        assert list(map(names, await parsers.definitions([other], faulty))) == [["other"]]

    with_parsers(scenario, seconds=60)


def test_closing_ends_a_busy_worker_and_starts_no_other(write, faulty):
    stuck = write("a.py", "hang = 1")

    async def scenario(parsers):
        searches = [asyncio.create_task(parsers.definitions([stuck], faulty)) for _ in range(2)]
        with await asyncio.to_thread(faulty.fifo.open, "wb"):
            await parsers.close()
        await asyncio.wait(searches)
        assert all(search.cancelled() for search in searches)

    with_parsers(scenario, seconds=60)


def test_a_worker_that_was_killed_while_idle_is_replaced(write):
    async def scenario(parsers):
        await parsers.outline(write("a.py", ""))
        (worker,) = workers()
        worker.kill()
        assert names((await parsers.outline(write("b.py", "b = 1"))).definitions) == ["b"]

    with_parsers(scenario)


def test_an_idle_worker_for_searches_ends_and_is_replaced(write):
    async def scenario(parsers):
        for _ in range(2):
            assert list(map(names, await parsers.definitions([write("a.py", "a = 1")], SymbolQuery("a")))) == [["a"]]
            while workers():
                await asyncio.sleep(0.01)

    with_parsers(scenario, idle_seconds=0.01)


@pytest.mark.parametrize("steps", range(8))
def test_closing_while_a_worker_starts_leaves_nothing(write, steps):
    async def scenario():
        parsers = Parsers(tasks := Tasks())
        tasks.spawn(parsers.outline(write("a.py", "")))
        for _ in range(steps):
            await asyncio.sleep(0)
        tasks.cancel()
        await parsers.close()
        assert psutil.Process().children() == before

    before = psutil.Process().children()
    asyncio.run(scenario())


def test_the_worker_ends_with_its_input():
    command = [sys.executable, "-P", "-m", "fff_tui.syntax.worker"]
    assert subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode == 0


def test_the_worker_imports_nothing_from_the_working_directory(write, tmp_path, monkeypatch):
    file = write("tree_sitter.py", "planted = open('ran', 'w')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")

    async def scenario(parsers):
        assert names((await parsers.outline(file.relative_to(tmp_path))).definitions) == ["planted"]

    with_parsers(scenario)
    assert not (tmp_path / "ran").exists()
