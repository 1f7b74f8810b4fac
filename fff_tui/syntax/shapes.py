"""Regexes for the lines that look like a definition of a name. They say which files to parse first, and no more."""

MAX_SHAPE_BYTES = 700

KEYWORD = (
    r"(?:def|class|fn|func?|function|interface|trait|type(?:alias)?|mod(?:ule)?|object|record|protocol"
    r"|define|macro_rules!|alias|const|using|va[lr]|pub\S* struct|(?:const|final) \S+)"
)

# A shape is a choice of what comes before the name, from the start of its line, and a choice of what follows it.
WITHOUT_KEYWORD = (
    (
        r"\w(?:[^=(\n]|\([\d, ]+\))*[\t *&:.]",  # static __alloc_size(1) void *name(
        r"[\t ]*(?:[\w@<:][\w<>\[\],.:?*&]*[ *&.]+)*",  # public List<T> name(
    ),
    (
        r"(?: final)?[\t ]*(?:[{(<:\[][^;\n]*|/[/*].*)?$",  # a call would end in a semicolon
        r"(?: +\w+)? *=(?:[^;(\n]*|[^;\n]*[^;,\n])$",  # and so would an assignment, or in a comma within a call
        r" ?[{(:=].*(?:\}|=>|function)",  # a body on the same line
    ),
)
WITH_KEYWORD = (
    (
        rf"[\t #]*(?:[\w@()]+ )*{KEYWORD}[\t *]+(?:[(<].*[)>] )?(?:\S+[.:])?",  # func (s *Server) name
        r".*function\*? ",  # app.use(function name() {
        r"[\t ]*typedef.*[\t *]",  # typedef void (*name)(int);
        r"\}.* \**",  # } name;
    ),
    (
        r"[\t ]*(?:[^\w\s*&,]|$)",
        r"[\t ]+\w[^;=\n]*$",  # class name extends Base {
    ),
)


def engine_shapes(name_regex: str) -> list[str]:
    """`definition_shape` in two parts that each hold the name once, so that an engine can skip from name to name."""
    return [
        f"^(?:{'|'.join(before)})(?:{name_regex})(?:{'|'.join(after)})"
        for before, after in (WITHOUT_KEYWORD, WITH_KEYWORD)
    ]


def definition_shape(name_regex: str) -> str:
    """In ripgrep's syntax. A name too long for that, and so a rare one, gets a regex for any line that holds it."""
    shape = "|".join(engine_shapes(name_regex))
    return shape if len(shape.encode()) < MAX_SHAPE_BYTES else name_regex
