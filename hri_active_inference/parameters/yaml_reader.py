"""The one reader of the YAML that users write: configs, poses and mappings."""

from collections.abc import Container
from pathlib import Path
from typing import Any

import yaml

from hri_active_inference.errors import ParameterError
from hri_active_inference.text_encodings import NOT_TEXT, encoding_of

MAX_BYTES = 1_000_000
_MAX_DEPTH = 20
_MAX_VALUES = 1_000_000  # with every alias written out
_TAG = "tag:yaml.org,2002:"


def read_yaml(path: Path, *, max_bytes: int = MAX_BYTES, text_keys: Container[str] = ()) -> Any:
    """A file as plain data. Under `text_keys`, `007` and `off` stay the text that they are."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise ParameterError(f"it may hold at most {max_bytes:,} bytes")
        return parse_yaml(content.decode(encoding_of(content)), text_keys)
    except UnicodeError:
        raise ParameterError(f"{path}: {NOT_TEXT}; save it in UTF-8") from None
    except OSError as error:
        raise ParameterError(f"{path}: {error.strerror}") from None
    except ParameterError as error:
        raise ParameterError(f"{path}: {error}") from None


def parse_yaml(content: bytes | str, text_keys: Container[str] = ()) -> Any:
    try:
        return _Loader(content, text_keys).get_single_data()
    except yaml.MarkedYAMLError as error:
        raise ParameterError(_explained(error, content)) from None
    # PyYAML lets these through for a value that does not fit its tag, such as `!!bool maybe`.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise ParameterError(" ".join(str(error).split())) from None


def _explained(error: yaml.MarkedYAMLError, content: bytes | str) -> str:
    """With its line, and any character there that looks like a space and is none."""
    problem = " ".join(filter(None, (error.context, error.problem)))
    if not (mark := error.problem_mark):
        return problem
    lines = content.splitlines() if isinstance(content, str) else []
    for number in (mark.line, mark.line - 1):
        for character, name in (("\t", "tab"), ("\N{NO-BREAK SPACE}", "no-break space")):
            if character in "".join(lines[number : number + 1]):
                return f"line {number + 1} has a {name}; YAML takes only plain spaces there"
    return f"line {mark.line + 1}, column {mark.column + 1}: {problem}"


class _Loader(yaml.SafeLoader):
    """Checks each part as it is read, before aliases and merges can multiply it."""

    def __init__(self, content: bytes | str, text_keys: Container[str]) -> None:
        super().__init__(content)
        self._text_keys, self._depth = text_keys, 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}  # its count of values, and its depth

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._depth += 1
        self._check_limits(0, self._depth)
        is_alias = self.check_event(yaml.AliasEvent)
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if is_alias and node not in self._extents:
            raise ParameterError(f"line {node.start_mark.line + 1}: a section holds itself")
        if not is_alias:
            self._measure(node)
        return node

    def _measure(self, node: yaml.Node) -> None:
        parts = node.value if isinstance(node, yaml.SequenceNode) else []
        if isinstance(node, yaml.MappingNode):
            self._refuse_repeats(node)
            parts = [part for pair in node.value for part in pair]
        count = 1 + sum(self._extents[part][0] for part in parts)
        depth = 1 + max((self._extents[part][1] for part in parts), default=0)
        self._check_limits(count, depth)
        self._extents[node] = count, depth

    def _check_limits(self, count: int, depth: int) -> None:
        if depth > _MAX_DEPTH:
            raise ParameterError(f"sections and lists may be nested at most {_MAX_DEPTH} deep")
        if count > _MAX_VALUES:
            raise ParameterError(f"with its aliases it may hold at most {_MAX_VALUES:,} values")

    def _refuse_repeats(self, node: yaml.MappingNode) -> None:
        """PyYAML would let the second of two equal keys win."""
        seen: set[object] = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != f"{_TAG}merge":
                spellings = {key.value, self.construct_object(key)}
                if seen & spellings:
                    line = key.start_mark.line + 1
                    raise ParameterError(f"line {line}: '{key.value}' is given twice")
                seen |= spellings

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        self.flatten_mapping(node)  # takes in what `<<` merges
        for place, (key, value) in enumerate(node.value):
            if isinstance(key, yaml.ScalarNode) and key.value in self._text_keys:
                node.value[place] = key, _as_text(value)
        return super().construct_mapping(node, deep)


def _as_text(node: yaml.Node) -> yaml.Node:
    """A copy, since an alias may put the same node where a number belongs."""
    if isinstance(node, yaml.SequenceNode):
        return yaml.SequenceNode(f"{_TAG}seq", list(map(_as_text, node.value)))
    if isinstance(node, yaml.ScalarNode) and node.tag != f"{_TAG}null":
        return yaml.ScalarNode(f"{_TAG}str", node.value)
    return node


# Nothing here takes a date, and `launch_ros` tags each list that it writes as a tuple.
for _tag, _read_as in (("timestamp", "str"), ("python/tuple", "seq")):
    _Loader.add_constructor(_TAG + _tag, _Loader.yaml_constructors[_TAG + _read_as])
