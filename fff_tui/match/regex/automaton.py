"""Finds where a pattern matches in a line, in linear time, with a lazy DFA. Rust says what a class holds.

The pattern becomes a graph of steps. The steps that are in play after some text make up a state, and each state
remembers where a character leads, so that most characters cost one look-up. Both are built only as they are reached.
"""

import math
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from fff_tui.match.regex import class_test
from fff_tui.match.regex.pattern import (
    Alternation,
    Assertion,
    Character,
    Concatenation,
    Node,
    Repeat,
    Side,
    edge_holds,
    is_invalid,
    mark_stray_bytes,
    shortest_match,
    side_after,
    side_before,
    walk,
)
from fff_tui.text import Span

END_OF_LINE = ""
MAX_CACHED_STEPS = 2_000_000  # steps, over all states; each takes a pointer
STATE_OVERHEAD = 50  # a state's own memory, in steps
SPARE_CHARACTERS = 1000
LONG_RUN = 3
HIGHLIGHT_SECONDS = 0.02
HIGHLIGHT_REACH = 5000  # characters that a highlight is followed past the stretch that was asked for


class Automaton:
    def __init__(self, tree: Node) -> None:
        self._shortest = shortest_match(tree)
        self._has_edges = any(isinstance(node, Assertion) for node in walk(tree))
        self._classes = {node.source for node in walk(tree) if isinstance(node, Character)}
        self._forward = _LazyDfa(tree, is_backward=False)
        self._backward = _LazyDfa(tree, is_backward=True)

    def first_span(self, line: str) -> Span | None:
        """The match that ripgrep reports first."""
        line = mark_stray_bytes(line) if self._has_edges else line
        # Trying each start in turn is quickest, but quadratic at worst, so it has a budget.
        budget = 2 * len(line) + SPARE_CHARACTERS
        ruled_out = 0
        for start in self._possible_starts(line, 0, len(line)):
            if start < ruled_out:
                continue
            end, read = self._match_at(line, start, len(line))
            if end is not None:
                return start, end
            if LONG_RUN < read <= self._shortest and not self._can_hold(line[start + read - 1]):
                ruled_out = start + read  # as with 1,999 digits for `\d{2000}`: a later start has even less room
            budget -= read
            if budget < 0:
                return self._first_by_reading_backward(line)
        return None

    def spans(self, line: str, start: int, stop: int) -> list[Span]:
        """The matches that begin in a stretch of a line, as far as they can be found at once."""
        # Only a window is prepared. It starts early enough to tell what precedes the stretch.
        offset = max(0, start - SPARE_CHARACTERS)
        window = mark_stray_bytes(line[offset : stop + HIGHLIGHT_REACH + 1])
        reach = min(len(window), stop + HIGHLIGHT_REACH - offset)
        deadline = time.thread_time() + HIGHLIGHT_SECONDS
        found: list[Span] = []
        taken = 0
        for at in self._possible_starts(window, start - offset, stop - offset - 1):
            if at < taken:
                continue
            end, _ = self._match_at(window, at, reach, deadline)
            if end is not None:
                found.append((offset + at, offset + end))
                taken = end
            if time.thread_time() > deadline:
                break
        return found

    def _can_hold(self, character: str) -> bool:
        return not is_invalid(character) and any(class_test(source)(character) for source in self._classes)

    def _possible_starts(self, line: str, first: int, last: int) -> Iterator[int]:
        last = min(last, len(line) - self._shortest)
        if not self._shortest:
            return iter(range(first, last + 1))
        return map(re.Match.start, self._first_character.finditer(line, first, last + 1))

    @cached_property
    def _first_character(self) -> re.Pattern[str]:
        """Skips the ASCII characters with which no match begins."""
        steps = {step for before in Side for after in Side for step in self._forward.first_steps(before, after)}
        tests = [class_test(node.source) for node in {step.node for step in steps} if isinstance(node, Character)]
        skipped = [chr(code) for code in range(128) if not any(test(chr(code)) for test in tests)]
        return re.compile(f"[^{re.escape(''.join(skipped))}]")

    def _match_at(self, line: str, start: int, stop: int, deadline: float = math.inf) -> tuple[int | None, int]:
        """The end of the preferred match that begins here, and how many characters were read to tell."""
        dfa = self._forward
        state = dfa.start(side_before(line[start - 1 : start]))
        end = None
        for at in range(start, stop):
            following = state.transitions.get(line[at])
            if following is None:
                if time.thread_time() > deadline:
                    return None, at - start
                following = dfa.advance(state, line[at])
            state = following
            if state.follows_match:
                end = at
            if not state.steps:
                return end, at - start + 1
        if dfa.advance(state, line[stop : stop + 1]).follows_match:
            end = stop
        return end, stop - start

    def _first_by_reading_backward(self, line: str) -> Span | None:
        dfa = self._backward
        state = dfa.start(Side.NOTHING)
        start = None
        for at in range(len(line), 0, -1):
            state = state.transitions.get(line[at - 1]) or dfa.advance(state, line[at - 1])
            if state.follows_match:
                start = at
        if dfa.advance(state, END_OF_LINE).follows_match:
            start = 0
        if start is None:
            return None
        end, _ = self._match_at(line, start, len(line))
        assert end is not None
        return start, end


class _Step:
    """Matches `node`, and goes on with `then`. The step without a node is a finished match."""

    __slots__ = ("node", "options", "then")

    def __init__(self, node: Node | None, then: "_Step | None") -> None:
        self.node = node
        self.then = then or self
        self.options: tuple[_Step, ...] = ()  # what a compound node comes down to, the preferred one first


class _State:
    __slots__ = ("behind", "follows_match", "steps", "transitions")

    def __init__(self, steps: tuple[_Step, ...], behind: Side, follows_match: bool) -> None:
        self.steps = steps
        self.behind = behind  # the character that was read last
        self.follows_match = follows_match  # a match finished just ahead of that character
        self.transitions: dict[str, _State] = {}


class _LazyDfa:
    """Follows the matches from one start or, reading backward, those from every end."""

    def __init__(self, tree: Node, *, is_backward: bool) -> None:
        self._is_backward = is_backward
        self._finished = _Step(None, None)
        self._first = _Step(tree, self._finished)
        self._states: dict[tuple[tuple[_Step, ...], Side, bool], _State] = {}
        self._cached_steps = 0

    def start(self, behind: Side) -> _State:
        return self._state((self._first,), behind, False)

    def first_steps(self, behind: Side, ahead: Side) -> Iterator[_Step]:
        return self._closure((self._first,), behind, ahead)

    def advance(self, state: _State, character: str) -> _State:
        if known := state.transitions.get(character):
            return known
        ahead, behind = side_after(character), side_before(character)
        if self._is_backward:
            ahead, behind = behind, ahead
        steps, is_match = [], False
        accepted: dict[str, bool] = {}
        for step in self._closure(state.steps, state.behind, ahead):
            if isinstance(node := step.node, Character):
                if node.source not in accepted:
                    accepted[node.source] = not is_invalid(character) and class_test(node.source)(character)
                if accepted[node.source]:
                    steps.append(step.then)
            else:
                is_match = True
                if not self._is_backward:
                    break  # this match is preferred to whatever the remaining steps would find
        if self._is_backward:
            steps.append(self._first)
        following = state.transitions[character] = self._state(tuple(steps), behind, is_match)
        return following

    def _state(self, steps: tuple[_Step, ...], behind: Side, follows_match: bool) -> _State:
        key = steps, behind, follows_match
        if known := self._states.get(key):
            return known
        self._cached_steps += len(steps) + STATE_OVERHEAD
        if self._cached_steps > MAX_CACHED_STEPS:
            forgotten, self._states, self._cached_steps = list(self._states.values()), {}, 0
            for state in forgotten:
                state.transitions.clear()
        return self._states.setdefault(key, _State(*key))

    def _closure(self, steps: tuple[_Step, ...], behind: Side, ahead: Side) -> Iterator[_Step]:
        """The steps that read a character or finish a match at this place, in order of preference."""
        sides = (ahead, behind) if self._is_backward else (behind, ahead)
        waiting, seen = list(reversed(steps)), set()
        while waiting:
            if (step := waiting.pop()) in seen:
                continue
            seen.add(step)
            node = step.node
            if node is None or isinstance(node, Character):
                yield step
            elif isinstance(node, Assertion):
                if edge_holds(node.edge, *sides, is_unicode=node.is_unicode):
                    waiting.append(step.then)
            else:
                step.options = step.options or self._options(step, node)
                waiting += reversed(step.options)

    def _options(self, step: _Step, node: Concatenation | Alternation | Repeat) -> tuple[_Step, ...]:
        then = step.then
        if isinstance(node, Alternation):
            return tuple(_Step(branch, then) for branch in node.branches)
        if isinstance(node, Concatenation):
            for part in node.parts if self._is_backward else reversed(node.parts):
                then = _Step(part, then)
            return (then,)
        if node.most is None and node.least <= 1:
            loop = _Step(node, then)
            once_more = _Step(node.body, loop)
            loop.options = (then, once_more) if node.is_lazy else (once_more, then)
            return (once_more,) if node.least else loop.options
        rest = replace(node, least=max(0, node.least - 1), most=node.most and node.most - 1)
        once_more = _Step(node.body, then if rest.most == 0 else _Step(rest, then))
        if node.least:
            return (once_more,)
        return (then, once_more) if node.is_lazy else (once_more, then)
