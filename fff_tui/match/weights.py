"""The weight of every signal that ranks paths, files and definitions."""

Signals = dict[str, float]  # what each adds to a score, by its name for the user


class PathTier:
    """The ways in which a word matches a path, best first. An enum's members would be slower to look up."""

    NAME = 1000
    STEM = 950
    SQUASHED_NAME = 900
    SQUASHED_STEM = 870
    PREFIX = 700
    SQUASHED_PREFIX = 660
    WORD_IN_NAME = 620
    FOLDER = 590
    INITIALS = 560
    FOLDER_PREFIX = 540
    TYPO = 520
    IN_NAME = 450
    SQUASHED_IN_NAME = 440
    WORD_IN_FOLDER = 430
    IN_PATH = 410
    SQUASHED_IN_PATH = 400
    TWO_TYPOS = 380
    INNER_TYPO = 340
    SCATTERED_IN_NAME = 250
    SCATTERED = 120


PATH_TIER_NAMES = {worth: name.lower().replace("_", " ") for name, worth in vars(PathTier).items() if name.isupper()}

# A word that is in the path as it was typed.
WHOLE_PATH = 30  # more than nearness, so that a path typed in full is that file
PREFIX_ENDS_WORD = 20
SHARE_OF_NAME = 10  # times the share of the name that the word covers
SAME_CASE = 5

# A word that is in the path but for separators or accents.
NEEDS_FOLDER = -8  # the name alone is likelier
LACKS_TYPED_ACCENT = -30

# A word with a typo.
ONLY_LETTERS_OF_NAME = 8  # a dropped or swapped letter is likelier than a wrong one
SAME_SEPARATORS = 8  # times how alike the word and the name are with their separators
SECOND_INNER_TYPO = -15
INNER_TYPO_REACHES_NAME = 10
INNER_TYPO_STARTS_NAME = 15

# A word whose letters are scattered.
NATURAL_LETTERS = 70  # times the share of letters that start a word or follow the one before
PER_LETTER_SPANNED = -0.5
MOST_LETTERS_SPANNED = 60

# Several words. People name the folder first and the file last.
LAST_WORD_FACTOR = 1.2

# The file itself, whatever the query.
MOST_FOR_PICKS = 110
PICKS_TO_SETTLE = 2  # with this many, a file has about two thirds of that
CHANGED = 15
UNDER_WORKING_FOLDER = 20  # times the share of the working directory's folders that the path starts with
IN_WORKING_FOLDER = 5
MOST_FOR_FILE = 130  # less than the gap between a whole name and a prefix, so that picks never bury an exact match

# A file in a list of lines. Ties go by path.
WHOLE_WORD_MATCH = 150  # more than any difference between source, tests and documents
NAMED_AS_QUERY = 40
CHANGED_FILE = 120
NEARNESS_FACTOR = 5  # times the two weights for the working folder above
PICKS_FACTOR = 1.2  # times what picks are worth above
TEST_FILE = -100
DOCUMENT = -110
VENDORED_FILE = -1000  # more than all the gains together
GENERATED_FILE = -2000
IGNORED_FILE = -4000

# A definition, among those whose names match alike. What its file is worth, above, is added.
AS_TYPED = 450  # in the same case
CAPITAL_AS_TYPED = 600  # on top of that: people often leave out a capital, but seldom add one
VALUE_AS_TYPED = 50  # so that `page` finds the class `Page` ahead of the fields that hold one
NAME_FIT = 100  # times the part of a name's score that is not its tier
KIND_AS_TYPED = 600  # a type for `class name`, a function for `def name`
QUALIFIED_BY_PATH = -100  # a class of that name is likelier than a folder
PRIVATE = -40  # with an underscore that was not typed
DECLARATION = -400
PROTOTYPE = -200  # on top of that: in C, the function itself is wanted wherever it is
OUTSIDE_SOURCES = -400  # on top of its role, so that no change or pick lifts a test's definition over the real one
TYPE_DEFINITION = 30
PUBLIC = 25  # `pub`, `public` or `export`: a stand-in of the same name is seldom offered to others
CONSTRUCTOR = -60  # its class comes first
MEMBER = -10
MODULE = -100
VARIABLE = -150
FIELD = -300
OUTSIDE_CODE = -350  # a Make target, a mixin or a page's script: a program's function of that name is likelier
PER_KEY_LEVEL = -10
IN_HEADER = 20  # what a C header defines, other files can use
PER_FOLDER = -6  # copies and stand-ins lie deeper than the original

# A definition of a name that was followed, and not resolved.
NAMED_BY_QUALIFIER = 32_000  # `models.Model`
IN_ENCLOSING_CLASS = 16_000
IN_SAME_FILE = 8000
IMPORTED_BY_NAME = 6000
IMPORTED = 4000
OTHER_CLASS_IN_SAME_FILE = 3000  # for a name that stands alone
SAME_LANGUAGE = 2000
NO_MEMBER = -5000  # for a name that is written as one
NOT_CALLABLE = -3000  # for a name that is called
SAME_FOLDER = 350  # times the share of the folders that the two files have in common

# A description. What stands for one of its words counts for this much of it.
ABBREVIATION = 0.8
UNFINISHED_WORD = 0.7
SYNONYM = 0.5
PART_OF_WORD = 0.5  # in a name
ABSENT = 3  # the rarity of a word that is nowhere: that of one which is in one file of twenty

# Its file. Each is multiplied by the share of the description that is there.
IN_FILE = 0.8
USUAL_COUNT = 1.5  # with a word so often in it, a file of the usual size has half of that
IN_FILE_NAME = 0.7
FIRST_IN_FILE_NAME = 0.2  # the description's first word
IN_FOLDER = 0.5
IN_COMMIT = 0.6  # in the message of one that changed this file alone
IN_STRETCH = 0.5  # where no definition fits

# Its definition.
IN_NAME = 0.9
IN_BODY = 0.7
IN_HEADING = 0.6  # the signature and the doc comment
IN_CONTAINER = 0.4
WHOLE_NAME = 0.1
NAME_AS_TYPED = 0.6
NAME_ALONE = 2  # instead, if the description is that name and no more
WEAK_COVERAGE = 0.5  # a row that has less of the description is marked

# These multiply the sum.
MINOR_DEFINITION = 0.6  # neither a function nor a type
ONLY_DECLARED = 0.8
HEADER = 0.85  # of C or C++, which most often only declares
UNKNOWN_LANGUAGE = 0.8
NOT_CODE = 0.6
TEST_OR_DOCUMENT = 0.4  # unless the description asks for one
VENDORED = 0.3
GENERATED = 0.2
