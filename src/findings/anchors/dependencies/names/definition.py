"""What a name stands for."""

from msgspec import Struct

from findings.anchors.dependencies.names.module import Import, Module
from findings.anchors.dependencies.statements.steps import Range, Step
from findings.syntax.naming import SymbolKind
from findings.syntax.symbols import Symbol


class Definition(Struct, frozen=True):
    """A whole symbol, some steps of a scope, or an import."""

    module: Module
    name: str
    symbol: Symbol | None = None
    """The symbol itself, or the one that holds the steps."""
    steps: tuple[Step, ...] = ()
    entry: Range | None = None
    """The only part of the steps that matters: one field of a literal."""
    imported: Import | None = None
    guessed: bool = False

    @property
    def is_type(self) -> bool:
        return self.symbol is not None and self.symbol.kind is SymbolKind.TYPE and not self.steps

    @property
    def is_function(self) -> bool:
        return self.symbol is not None and self.symbol.kind is SymbolKind.FUNCTION and not self.steps


def of_symbol(module: Module, symbol: Symbol) -> Definition:
    return Definition(module, symbol.name, symbol)
