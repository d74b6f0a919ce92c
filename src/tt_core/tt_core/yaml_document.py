"""YAML 1.2 as people type it: no value is lost or reinterpreted on its way to the model that checks it."""

from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from tt_core.errors import InputError

LARGEST_BYTES = 1 << 20


class _AsTyped(SafeConstructor):
    """Leaves `007`, `1.10`, `true` and dates as text: only the model knows whether they are names."""

    def construct_as_typed(self, node: ScalarNode) -> str | int | float:
        text = self.construct_scalar(node)
        for number in (int, float):
            with suppress(ValueError):
                if str(number(text)) == text and text[-1].isdigit():
                    return number(text)
        return text


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", _AsTyped.construct_as_typed)


def _refusal(node: Node, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _check_keys(mapping: MappingNode) -> None:
    lines: dict[str, int] = {}
    for key, value in mapping.value:
        if not isinstance(key, ScalarNode):
            raise _refusal(key, "a name is expected before the colon")
        if mapping.flow_style and key.value.isdigit() and value.value == "":
            raise _refusal(key, "between braces a comma ends the value: write a decimal point")
        if key.value in lines:
            raise _refusal(key, f"`{key.value}` is repeated; it is also on line {lines[key.value]}")
        lines[key.value] = key.start_mark.line + 1


def _checked_size(node: Node, known: dict[int, int]) -> int:
    """Characters that the node would take with its aliases written out. Each node is visited once."""
    if isinstance(node, ScalarNode):
        return 1 + len(node.value)
    if id(node) not in known:
        children = node.value
        if isinstance(node, MappingNode):
            _check_keys(node)
            children = [child for pair in node.value for child in pair]
        known[id(node)] = 1 + sum(_checked_size(child, known) for child in children)
        if known[id(node)] > LARGEST_BYTES:
            raise _refusal(node, "with its aliases written out, this is larger than 1 MB")
    return known[id(node)]


class YamlDocument:
    def __init__(self, data: bytes, name: str) -> None:
        if len(data) > LARGEST_BYTES:
            raise InputError(f"{name} is larger than 1 MB")
        reader = YAML(typ="safe", pure=True)
        reader.Constructor = _AsTyped
        self.content: Any = None
        try:
            self._root = reader.compose(data)
            if self._root is not None:
                _checked_size(self._root, {})
                self.content = reader.constructor.construct_document(self._root)
        except MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise InputError(f"{name}, line {line}: {error.problem}") from None
        except ReaderError:
            raise InputError(f"{name} is not UTF-8 or UTF-16 text") from None
        except RecursionError:
            raise InputError(f"{name} is nested too deeply, or an alias contains itself") from None

    def line_of(self, location: tuple[int | str, ...]) -> int:
        """The line of the deepest part of `location` that the document has."""
        node, line = self._root, 0
        for part in location:
            if isinstance(node, MappingNode):
                # ROS files name a node as `/**/name`, and nest its values under `ros__parameters`.
                nested = [value for key, value in node.value if key.value == "ros__parameters"]
                mappings = [one for one in (node, *nested) if isinstance(one, MappingNode)]
                for key, value in (pair for mapping in mappings for pair in mapping.value):
                    if key.value.rpartition("/")[2] == part:
                        node, line = value, key.start_mark.line
            elif isinstance(node, SequenceNode) and isinstance(part, int) and part < len(node.value):
                node = node.value[part]
                line = node.start_mark.line
        return line + 1
