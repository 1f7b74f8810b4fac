"""The languages whose names can be followed. Each has a record here and a file in `queries`.

A file in `library`, if there is one, declares as much of the standard library as is needed to see through its wrappers.
"""

import builtins
import re
from collections.abc import Callable
from typing import NamedTuple

from fff_tui.resolve import modules
from fff_tui.resolve.modules import Origin
from fff_tui.syntax import languages
from fff_tui.syntax.languages import Language

# A namespace is given by the kinds of symbol that are not in it.
Space = frozenset[str]
CALLABLE_KINDS = frozenset({"function", "constructor"})
DATA_KINDS = frozenset({"variable", "constant", "parameter", "field"})
TAGGED_KINDS = frozenset({"struct", "union", "enum"})
TYPE_KINDS = TAGGED_KINDS | {"class", "interface", "trait", "type", "type_parameter"}
ANYTHING: Space = frozenset()
TYPE_SPACE: Space = CALLABLE_KINDS | DATA_KINDS | {"macro"}
SPACES: dict[str, Space] = {  # by the capture that puts a name there
    "as_type": TYPE_SPACE,
    "as_tag": TYPE_SPACE | {"type"},
    "as_method": DATA_KINDS | TYPE_KINDS | {"constructor", "enumerator"},
    "as_field": CALLABLE_KINDS,
    "as_macro": CALLABLE_KINDS | DATA_KINDS | TYPE_KINDS | {"module"},
    "as_callee": DATA_KINDS | {"constructor"},
    "as_callee_or_local": frozenset({"field", "constructor"}),
    "as_variable": CALLABLE_KINDS | TYPE_KINDS | {"constant", "enumerator"},
    "as_constant": CALLABLE_KINDS | TYPE_KINDS | {"variable", "parameter", "field"},
    "as_any": ANYTHING,
    "as_unknown": CALLABLE_KINDS | DATA_KINDS | TYPE_KINDS | {"enumerator"},  # last, so that it can be a default
}


class Rules(NamedTuple):
    """What the engine must know of a language besides its queries. A list of words is one string."""

    queries: str  # the files `queries/<name>.scm`
    library: str = ""  # the file in `library`
    builtins: str = ""  # names that need no import

    # Scopes
    has_global_macros: bool = False  # they alone are seen in other files, and they have a namespace of their own
    value_space: Space = ANYTHING  # of a plain name
    type_space: Space = TYPE_SPACE  # of a `type_identifier`
    is_ordered: bool = False  # a local variable is visible only after its declaration
    shadows: bool = False  # a second declaration in a scope is another variable
    assignment_declares: bool = False  # so a variable has the type of what was last assigned
    variable_name: str = ""  # a regex; any other name in a pattern is a constant that is matched
    class_body_is_scope: bool = False  # but not for the functions in it
    self_names: str = ""  # those that mean the enclosing type without a capture

    # Types
    has_overloads: bool = False
    takes_first_overload: bool = False
    inherits_overloads: bool = False  # a subclass adds to them, and a field only hides one of its name
    lists_overloads: bool = False  # all that suit a call's shape, since the arguments' types are not known
    has_class_side: bool = False  # a class does not have its instances' members, nor they its
    infers_results: bool = False  # from `return` statements
    has_extensions: bool = False  # a type from outside may have members that are written here
    is_structural: bool = False  # a type implements an interface without saying so
    root_type: str = ""  # in the library; what every type has
    forwards_to: str = ""  # the member type to which a wrapper passes what it lacks itself
    untyped: str = ""  # types that say nothing
    see_through: str = ""  # types in the library that stand for their arguments
    constructor: str = ""  # the name of the method that is one

    # Modules. The functions list paths.
    locate: Callable[[Origin, str], list[str]] = lambda origin, module: []
    is_outside: Callable[[Origin, str], bool] = lambda origin, module: False  # of one that `locate` did not find
    submodule: Callable[[Origin, str, str], list[str]] | None = None  # from a module's file or name, and a name in it
    parent_module: Callable[[Origin], list[str]] | None = None
    neighbours: Callable[[Origin, str], list[str]] = lambda origin, name: []  # whose top-level names need no import
    extension_files: Callable[[Origin, str], list[str]] = lambda origin, name: []  # which may add to a type
    wildcard: bytes = b""  # a regex that ends with the sign of an import of all names
    needs_export: bool = False
    passes_on_imports: bool = True  # what a module imports, others can import from it
    declares_submodules: bool = False  # else each file in a package is one
    merges_declarations: bool = False  # a namespace and a type can be one
    names_packages_freely: bool = False  # a module can be named without an import

    def is_variable_name(self, name: str) -> bool:
        return not self.variable_name or bool(re.match(self.variable_name, name))


PYTHON = Rules(
    queries="python",
    library="python.pyi",
    builtins=" ".join(name for name in dir(builtins) if name != "_"),
    assignment_declares=True,
    class_body_is_scope=True,
    self_names="self cls Self",
    untyped="Any object",
    see_through="Union Optional ClassVar Final Awaitable Annotated",
    infers_results=True,
    constructor="__init__",
    locate=modules.python_module,
    is_outside=modules.is_outside_python,
    submodule=modules.python_submodule,
    wildcard=rb"import\s+\*",
)
JAVASCRIPT = Rules(
    queries="javascript jsx ecmascript",
    library="typescript.d.ts",
    builtins="Boolean Date Error JSON Math Number Object Reflect RegExp String Symbol TypeError URL console document "
    "globalThis process require setTimeout window",
    value_space=frozenset({"interface", "type", "type_parameter"}),
    has_overloads=True,
    takes_first_overload=True,
    infers_results=True,
    constructor="constructor",
    locate=modules.script_module,
    is_outside=modules.is_outside_script,
    wildcard=rb"export\s+(?:type\s+)?\*",
    needs_export=True,
    merges_declarations=True,
)
TYPESCRIPT = JAVASCRIPT._replace(queries="typescript ecmascript")
GO = Rules(
    queries="go",
    library="go.go",
    builtins="any bool byte cap clear close copy delete error float32 float64 int int16 int32 int64 int8 len max min "
    "panic print println recover rune string uint uint16 uint32 uint64 uint8 uintptr",
    is_ordered=True,
    is_structural=True,
    passes_on_imports=False,
    locate=modules.go_files,
    is_outside=lambda origin, module: True,
    neighbours=modules.go_neighbours,
    extension_files=modules.go_neighbours,
    wildcard=rb'(?m)^(?:import)?\s*\.(?=\s+")',
)
JAVA = Rules(
    queries="java",
    library="java.java",
    builtins="Boolean Byte Character Deprecated Double Error Exception Float IllegalArgumentException "
    "IllegalStateException Integer Long Math Override RuntimeException Short StringBuilder SuppressWarnings System "
    "Thread Throwable",
    value_space=CALLABLE_KINDS,
    is_ordered=True,
    has_overloads=True,
    inherits_overloads=True,
    root_type="Object",
    submodule=modules.java_class,
    neighbours=modules.java_neighbours,
    wildcard=rb"\.\*",
    names_packages_freely=True,
)
RUST = Rules(
    queries="rust",
    library="rust.rs",
    builtins="assert assert_eq assert_ne drop eprintln format matches panic println todo unimplemented unreachable vec "
    "write writeln",
    value_space=frozenset({"macro", "module", "trait", "type", "enum"}),
    is_ordered=True,
    shadows=True,
    variable_name=r"[^A-Z]",
    has_global_macros=True,
    declares_submodules=True,
    self_names="Self",
    has_overloads=True,  # one method of several implementations of a trait
    has_extensions=True,
    root_type="Any",
    forwards_to="Target",
    locate=modules.rust_crate,
    is_outside=modules.is_outside_rust,
    submodule=modules.rust_child,
    parent_module=modules.rust_parent,
    neighbours=modules.rust_macro_files,
    extension_files=modules.rust_impl_files,
    wildcard=rb"(?:::|[{,])\s*\*",
)
C = Rules(
    queries="c",
    value_space=TYPE_KINDS,
    type_space=(TYPE_SPACE | TAGGED_KINDS) - {"macro"},
    is_ordered=True,
    neighbours=modules.included_files,
)
CPP = C._replace(
    queries="cpp c",
    library="cpp.hpp",
    value_space=frozenset({"constructor"}),
    type_space=TYPE_SPACE - {"macro"},
    has_overloads=True,
    forwards_to="element_type",
    builtins="std",
)
C_SHARP = Rules(
    queries="c_sharp",
    value_space=frozenset({"constructor"}),
    is_ordered=True,
    has_overloads=True,
    lists_overloads=True,
    inherits_overloads=True,
    root_type="Object",
    neighbours=modules.declaring_file,
    extension_files=modules.extending_files,
)
KOTLIN = C_SHARP._replace(
    queries="kotlin", value_space=CALLABLE_KINDS, root_type="Any", extension_files=lambda origin, name: []
)
SWIFT = C_SHARP._replace(queries="swift", value_space=CALLABLE_KINDS, shadows=True, root_type="Any")
RUBY = Rules(
    queries="ruby", is_ordered=True, assignment_declares=True, has_class_side=True, neighbours=modules.declaring_file
)
PHP = Rules(
    queries="php", value_space=SPACES["as_variable"], assignment_declares=True, neighbours=modules.declaring_file
)
LUA = Rules(queries="lua", is_ordered=True, shadows=True)
BASH = Rules(queries="bash", value_space=CALLABLE_KINDS, is_ordered=True)

RULES: dict[str, Rules] = {
    languages.PYTHON.name: PYTHON,
    languages.JAVASCRIPT.name: JAVASCRIPT,
    languages.HTML.name: JAVASCRIPT,
    languages.TYPESCRIPT.name: TYPESCRIPT,
    languages.TSX.name: TYPESCRIPT._replace(queries="typescript jsx ecmascript"),
    languages.VUE.name: TYPESCRIPT,
    languages.SVELTE.name: TYPESCRIPT,
    languages.GO.name: GO,
    languages.JAVA.name: JAVA,
    languages.RUST.name: RUST,
    languages.C.name: C,
    languages.CPP.name: CPP,
    languages.C_SHARP.name: C_SHARP,
    languages.KOTLIN.name: KOTLIN,
    languages.SWIFT.name: SWIFT,
    languages.RUBY.name: RUBY,
    languages.PHP.name: PHP,
    languages.LUA.name: LUA,
    languages.BASH.name: BASH,
}


def rules_of(language: Language | None) -> Rules | None:
    return RULES.get(language.name) if language else None
