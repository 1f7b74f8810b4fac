"""A regex for the lines that look like a definition of a name. It says which files to parse first, and no more."""

MAX_SHAPE_BYTES = 700

KEYWORDS = (
    r"def|class|fn|func?|function|interface|trait|type(?:alias)?|mod(?:ule)?|namespace|object|record|protocol|actor"
    r"|define|macro_rules!|alias|pub\S* struct"
)
MODIFIERS = r"p(?:ublic|rivate|rotected)|internal|static|virtual|override|abstract|async|get|set"

# Each shape is what comes before the name, from the start of its line, and what comes after it.
SHAPES = (
    # def name     func (s *Server) name     function M.name     typedef void (*name)(int)
    (rf"(?:[\s#]*(?:[\w@()]+ )*(?:{KEYWORDS})[\s*&]+(?:[(<].*[)>] )?(?:\S+[.:])?|\s*typedef.*\W|\}}.* \**)", r"\b"),
    # struct name {     const name =     NAME =     static int name[] =     public int name(
    (
        rf"(?:\s*(?:\w+ )*(?:struct|enum|union|const|va[lr])\s+|\s*(?:{MODIFIERS}) (?:[^=(]*[ *&])?|(?:\w[^=(]*[\s*&:.])?)",
        r"\s*(?:[{(<:=\[]|$)",
    ),
    # static inline __alloc_size(1) void *name(
    (r"\w[^=;]*[ *]", r"\([^;]*$"),
    # Indented:  void name(int a) {     name: function     name = (a) =>
    (r"\s+(?:[\w<>\[\],.:?*&]+[ *&.]+)*", r"(?:(?:<.*>)?\([^;]*\)[^;()]*\{|\s*[:=]\s*(?:async|function|\(.*=>))"),
)


def definition_shape(name_regex: str) -> str:
    """In ripgrep's syntax. A name too long for that gets a regex for any line that holds it."""
    name = f"(?:{name_regex})"
    shape = "^(?:" + "|".join(before + name + after for before, after in SHAPES) + ")"
    return shape if len(shape.encode()) < MAX_SHAPE_BYTES else name
