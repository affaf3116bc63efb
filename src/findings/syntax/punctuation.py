"""The commas, semicolons and brackets that formatters add and drop without changing the code."""

from findings.syntax.lexicon import Lexicon

END, INDENT, DEDENT = "\n", "\n>", "\n<"
MARKS = frozenset({END, INDENT, DEDENT})
"""The structure of an indented language, as tokens."""
OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ASSIGNING = _words("= += -= *= /= %= &= |= ^= := => return yield throw")
_OPENS = _ASSIGNING | OPENERS | MARKS | _words(", ; : ?")
_CLOSES = CLOSERS | MARKS | _words(", ; :")
_PYTHON_OPENS = _OPENS | _words("if elif else while for in assert del import with except raise ->")
_PYTHON_OPERATORS = _words("and or not is await from")
_PYTHON_CLOSES = _CLOSES | _words("= as for")
_OPENS_BARE_TUPLE = MARKS | _words("= return yield for del import with in")
_LOOSEST = _words("= := => ? yield lambda for if function class")
_STARTS_STATEMENT = _words("const let var if for while return throw function class export case default")
_OPERAND = 99


def optional_punctuation(
    words: list[str], punctuation: list[int], lexicon: Lexicon
) -> tuple[set[int], list[tuple[int, int]]]:
    """Returns the indexes of the punctuation that has no meaning, and the pairs of brackets among it.

    A token that has two spellings, such as a quoted key, is changed to its plain spelling in `words`.
    """
    if lexicon.verbatim:
        for index in punctuation if lexicon.commands else ():
            words[index] = words[index].replace(";", END)
        return set(), []
    optional: set[int] = set()
    pairs: list[tuple[int, int]] = []
    # For each open bracket: where it is, and how many separators stand directly in it.
    stack: list[list[int]] = []
    for index in punctuation:
        word = words[index]
        if word in OPENERS:
            stack.append([index, 0])
            if word == "{" and lexicon.loose_braces:
                _unquote_key(words, index + 1)
        elif word in CLOSERS:
            if stack:
                opener, separators = stack.pop()
                if words[index - 1] == "," and not _makes_tuple(words, opener, separators, lexicon):
                    optional.add(index - 1)
                if _is_optional_pair(words, opener, index, separators, lexicon):
                    optional.update((opener, index))
                    pairs.append((opener, index))
        else:
            if stack:
                stack[-1][1] += 1
            if _is_optional_separator(words, index, words[stack[-1][0]] if stack else "", lexicon):
                optional.add(index)
    return optional, pairs


def _at(words: list[str], index: int) -> str:
    return words[index] if 0 <= index < len(words) else END


def _is_optional_separator(words: list[str], index: int, inside: str, lexicon: Lexicon) -> bool:
    following = _at(words, index + 1)
    if words[index] == ";":
        if lexicon.python:
            words[index] = END
            return following == END
        return lexicon.optional_semicolons and inside != "("
    # A field or an entry is also read alone, without the braces around it.
    if lexicon.loose_braces and inside in ("{", ""):
        _unquote_key(words, index + 1)
        return True
    return following == ">" or (lexicon.expression_braces and following == "{")


def _unquote_key(words: list[str], index: int) -> None:
    if _at(words, index + 1) == ":" and words[index][0] == '"' and words[index][1:].isidentifier():
        words[index] = words[index][1:]


def _makes_tuple(words: list[str], opener: int, separators: int, lexicon: Lexicon) -> bool:
    """Whether a trailing comma is all that tells `(x,)` from `(x)`."""
    before = _at(words, opener - 1)
    if separators == 1 and words[opener] == "[" and lexicon.python:
        return (
            before not in _PYTHON_OPENS
            and (before.isidentifier() or before in CLOSERS)
            and before not in _PYTHON_OPERATORS
        )
    if separators != 1 or words[opener] != "(" or not (lexicon.python or lexicon.expression_braces):
        return False
    if before in ("import", "with"):
        return False
    return before in _PYTHON_OPENS | _PYTHON_OPERATORS or not (
        before.isidentifier() or before in (")", "]", ">", "!")
    )


def _is_optional_pair(words: list[str], opener: int, closer: int, separators: int, lexicon: Lexicon) -> bool:
    before = _at(words, opener - 1)
    if words[opener] == "{":
        wraps = lexicon.expression_braces and before in ("=>", "|", "||") and closer > opener + 1
        return wraps and ";" not in words[opener:closer]
    if words[opener] != "(":
        return False
    if lexicon.python:
        return _wraps_python(words, opener, closer, separators)
    if lexicon.binding:
        return _wraps_by_binding(words, opener, closer, separators, lexicon)
    after = _at(words, closer + 1)
    if separators or closer == opener + 1:
        return False
    if before in ("if", "for", "switch", "while", "match") and after == "{":
        return lexicon.optional_semicolons or lexicon.expression_braces
    return before in _OPENS and after in _CLOSES


def _wraps_python(words: list[str], opener: int, closer: int, separators: int) -> bool:
    before = _at(words, opener - 1)
    if closer == opener + 1:
        return _at(words, opener - 2) == "class"
    if before not in _PYTHON_OPENS:
        return False
    after = _at(words, closer + 1)
    if after == "in":
        return before == "for"
    if after not in _PYTHON_CLOSES:
        return False
    if separators:
        return before in _OPENS_BARE_TUPLE and (after in (END, "=") or (after == ":" and before == "with"))
    # After `in` and `else`, parentheses may hold an operator that binds more loosely than those.
    return before != "in" or after == ":" or not {"or", "and", "if"}.intersection(words[opener:closer])


def _wraps_by_binding(words: list[str], opener: int, closer: int, separators: int, lexicon: Lexicon) -> bool:
    before, after = _at(words, opener - 1), _at(words, closer + 1)
    if closer == opener + 1:
        return _at(words, opener - 2) == "new" and after != "."
    if after == "=>":
        return closer - opener - separators == 2
    left = 0 if before in _OPENS else lexicon.binding.get(before)
    if left is None or separators:
        return False
    right = 0 if after in _CLOSES or after in _STARTS_STATEMENT else lexicon.binding.get(after)
    if right is None:
        right = 2 if after == "?" else 0 if after.isidentifier() else _OPERAND
    if not left and not right:
        return True
    inner = _loosest_operator(words, opener + 1, closer, lexicon)
    return left < inner and (right < inner or (right == inner and after != "**"))


def _loosest_operator(words: list[str], first: int, last: int, lexicon: Lexicon) -> int:
    depth, loosest = 0, _OPERAND
    for word in words[first:last]:
        depth += (word in OPENERS) - (word in CLOSERS)
        if not depth:
            loosest = min(
                loosest, 1 if word in _LOOSEST or word in _ASSIGNING else lexicon.binding.get(word, _OPERAND)
            )
    return loosest
