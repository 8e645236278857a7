"""Lists and objects that a cell spells out: as JSON, or as Python, NumPy and pandas print them.

The text is only parsed. Nothing in it is evaluated.
"""

import ast
import json
import re
import warnings
from typing import Any

_MOST_CHARACTERS = 8_000_000  # Python's parser needs some hundred bytes for each token
# A string, a number or a closing bracket, with the space after it where another item follows without a comma.
_ITEM_END = re.compile(r"""(?s)(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[\w.]++|[\])}])(\s+(?=['"{\[(\w-]))?""")
_WRAPPERS = re.compile(r"(?:(?:np|numpy)\.)?(?:array|list|str_|bool_?|u?int\d+|float\d+)")
_NAMED_VALUES = {"nan": None, "np.nan": None, "null": None, "true": True, "false": False}
_NAMED_VALUES |= {"np.True_": True, "np.False_": False}


def as_value(cell: Any) -> Any:
    """The list or object that a cell spells out, or else the cell itself."""
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{", "array([")):
        return cell
    for parse in (_from_json, _from_python):
        try:
            value = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list | dict) else cell
    return cell


def _from_json(text: str) -> Any:
    return json.loads(text, strict=False)


def _from_python(text: str) -> Any:
    if len(text) > _MOST_CHARACTERS or not text.endswith(("]", "}", ")")):
        return None
    # NumPy prints its arrays without commas, and Python would join their strings into one.
    with_commas = _ITEM_END.sub(lambda match: f"{match[0]}," if match[1] else match[0], text)
    with warnings.catch_warnings(action="ignore"):  # about unknown escapes
        return _value_of(ast.parse(with_commas, mode="eval").body)


def _value_of(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None):
            return node.value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.List() | ast.Tuple() | ast.Set():
            return [_value_of(item) for item in node.elts]
        case ast.Dict():
            return {_value_of(key): _value_of(value) for key, value in zip(node.keys, node.values, strict=True)}
        case ast.Call(args=[content]) if _WRAPPERS.fullmatch(ast.unparse(node.func)):
            return _value_of(content)
        case ast.Name() | ast.Attribute() if ast.unparse(node) in _NAMED_VALUES:
            return _NAMED_VALUES[ast.unparse(node)]
    raise ValueError("not a plain value")
