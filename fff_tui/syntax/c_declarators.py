"""Reads the name out of a C or C++ declarator, which wraps it to any depth, as in `*(*A::name[2])(int)`."""

from tree_sitter import Node

from fff_tui.syntax.nesting import Found, decoded, dotted
from fff_tui.syntax.outline import Kind

NAMES = frozenset(
    {"identifier", "field_identifier", "type_identifier", "primitive_type", "destructor_name", "operator_name"}
)
NAMED_BY_FIELD = frozenset({"qualified_identifier", "template_function", "template_method", "template_type"})
MAKE_A_VALUE = frozenset({"pointer_declarator", "reference_declarator", "array_declarator"})


def read(declarator: Node, whole: Node, kind: Kind, content: bytes, *, is_declaration: bool) -> Found | None:
    """The kind is the statement's. Only the declarator tells a prototype from a variable."""
    node: Node | None = declarator
    call, qualifier = None, ""
    while node and node.type not in NAMES and node.type != "operator_cast":
        if node.type == "function_declarator":
            call = node
        elif node.type in MAKE_A_VALUE:
            call = None
        if scope := node.child_by_field_name("scope"):
            scope = scope.child_by_field_name("name") or scope
            qualifier = dotted(qualifier, decoded(content[scope.start_byte : scope.end_byte]))
        node = _inner(node)
    if node is None:
        return None

    name_end = node.end_byte
    is_value = kind in (Kind.VARIABLE, Kind.FIELD)
    end = declarator.end_byte if is_value or kind is Kind.TYPE else whole.end_byte
    if node.type == "operator_cast":
        name_end, call = content.find(b"(", node.start_byte), node
    if call and is_value:
        kind, is_declaration = Kind.FUNCTION, True
    if qualifier and kind is Kind.FUNCTION:
        kind = Kind.METHOD
    return Found(kind, node.start_byte, name_end, end, qualifier, is_declaration=is_declaration)


def _inner(node: Node) -> Node | None:
    if node.type in NAMED_BY_FIELD:
        return node.child_by_field_name("name")
    if inner := node.child_by_field_name("declarator"):
        return inner
    return next((child for child in node.named_children if child.type in NAMES or "declarator" in child.type), None)
