"""Rewrites assignments to slices for JAX, whose arrays can't change. The other sides run the source as it is.

In each function whose first parameter is `xp`, `a[key] = value` becomes `a = a.at[key].set(value)`, and `a[key] +=
value` likewise. So a function that assigns to an argument must return it.
"""

import ast

METHODS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}


class _Assignments(ast.NodeTransformer):
    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        return self.rewrite(node, node.targets[0], "set")

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        return self.rewrite(node, node.target, METHODS.get(type(node.op)))

    @staticmethod
    def rewrite(node: ast.Assign | ast.AugAssign, target: ast.expr, method: str | None) -> ast.AST:
        if not isinstance(target, ast.Subscript) or method is None:
            return node
        array = ast.unparse(target.value)
        key = ast.unparse(target).removeprefix(array)
        return ast.parse(f"{array} = {array}.at{key}.{method}({ast.unparse(node.value)})").body[0]


def without_mutation(source: str) -> str:
    """Rewrite a file of rows."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and [argument.arg for argument in node.args.args[:1]] == ["xp"]:
            _Assignments().visit(node)
    return ast.unparse(tree)
