import subprocess
import sys
from textwrap import dedent

import pytest

from findings.syntax.languages import LANGUAGES, language_of
from findings.syntax.source import Source

SAMPLES = {
    "a.py": (
        """
        class Cart:
            @cached
            async def save(self):
                def check(): pass
        if WINDOWS:
            def größe(): pass
        """,
        "Cart:1-4 Cart.save:2-4 Cart.save.check:4-4 größe:6-6",
    ),
    "a.js": (
        """
        export const total = (items) => items.length;
        class Cart { save() {} load = async () => {} }
        Cart.prototype.clear = function () {};
        const api = { get() {}, put: () => {}, size: 3 };
        describe("cart", () => {
          it.each([1])('v1.2', () => {});
        });
        export default function () {}
        const names = items.map((item) => item.name), limit = 3;
        """,
        "total:1-1 Cart:2-2 Cart.save:2-2 Cart.load:2-2 Cart.clear:3-3 api:4-4 api.get:4-4 api.put:4-4"
        " cart:5-7 cart.v1.2:6-6 default:8-8",
    ),
    "a.ts": (
        """
        namespace Shop {
          export abstract class Cart<T> {
            @Log()
            save(item: T): void {}
          }
        }
        interface Item { id: number }
        type Id = string;
        """,
        "Shop:1-6 Shop.Cart:2-5 Shop.Cart.save:3-4 Item:7-7 Id:8-8",
    ),
    "a.tsx": ("const Row = memo(({ id }: Props) => <b>don't {id}</b>);", "Row:1-1"),
    "a.go": (
        """
        package shop
        type Cart[T any] struct { items []T }
        func (c *Cart[T]) Save() {}
        func TestSave(t *testing.T) {
            t.Run("empty", func(t *testing.T) {})
        }
        """,
        "Cart:2-2 Cart.Save:3-3 TestSave:4-6 TestSave.empty:5-5",
    ),
    "a.rs": (
        """
        impl<T> Display for shop::Cart<T> {
            fn fmt(&self) {}
        }
        mod tests {
            #[test]
            fn saves() {}
        }
        """,
        "Cart:1-3 Cart.fmt:2-2 tests:4-7 tests.saves:5-6",
    ),
    "A.java": (
        """
        class Cart {
          @Override
          void save() { new Thread() { public void run() {} }; }
          void save(int n) {}
          enum State { OPEN; State next() { return this; } }
        }
        """,
        "Cart:1-6 Cart.save:2-3 Cart.save.run:3-3 Cart.save:4-4 Cart.State:5-5 Cart.State.next:5-5",
    ),
    "a.kt": (
        """
        class Cart {
            constructor(n: Int) {}
            fun save() {}
            companion object {
                fun empty() = Cart(0)
            }
        }
        """,
        "Cart:1-7 Cart.constructor:2-2 Cart.save:3-3 Cart.empty:5-5",
    ),
    "a.c": (
        """
        struct cart { int n; };
        #ifdef FAST
        static char *name(struct cart *c) { return 0; }
        #endif
        """,
        "cart:1-1 name:3-3",
    ),
    "a.cpp": (
        """
        namespace shop {
        template <class T>
        const T& Cart<T>::first() const { return items[0]; }
        class Item { ~Item() {} bool operator==(Item) { return true; } };
        }
        """,
        "shop:1-5 shop.Cart.first:2-3 shop.Item:4-4 shop.Item.~Item:4-4 shop.Item.operator==:4-4",
    ),
    "A.cs": (
        """
        namespace Shop {
          class Cart {
            [Obsolete]
            void Save() { void Check() {} }
            int Size => 3;
          }
        }
        """,
        "Cart:2-6 Cart.Save:3-4 Cart.Save.Check:4-4 Cart.Size:5-5",
    ),
    "a.rb": (
        """
        module Shop
          class Cart
            def save!; end
            def self.empty; end
          end
        end
        RSpec.describe Cart do
          it "saves" do
          end
        end
        """,
        "Shop:1-6 Shop.Cart:2-5 Shop.Cart.save!:3-3 Shop.Cart.empty:4-4 Cart:7-10 Cart.saves:8-9",
    ),
    "a.php": (
        "<?php\nclass Cart { function save() {} }\nfunction total() {}",
        "Cart:2-2 Cart.save:2-2 total:3-3",
    ),
    "a.sh": ("deploy() {\n  echo $#\n}\nfunction clean { :; }", "deploy:1-3 clean:4-4"),
    "a.yml": (
        "jobs:\n  steps:\n    - run: a\n    - run: b",
        "jobs:1-4 jobs.steps:2-4 jobs.steps[0].run:3-3 jobs.steps[1].run:4-4",
    ),
    "a.json": ('{"a": {\n"b": [{"c": 1}]}}', "a:1-2 a.b:2-2 a.b[0].c:2-2"),
    "a.toml": ("[tool.ruff]\nwidth = 3\n\n[x]", "tool.ruff:1-2 tool.ruff.width:2-2 x:4-4"),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_symbols_have_the_names_that_users_give_them(path):
    text, expected = SAMPLES[path]
    source = Source(path, dedent(text).lstrip("\n") + "\n")
    assert " ".join(f"{s.name}:{s.start_line}-{s.end_line}" for s in source.symbols) == expected
    assert source.is_readable(0, len(source.text))


def test_every_language_has_a_sample():
    assert {language_of(path) for path in SAMPLES} == set(LANGUAGES)


def test_other_files_have_no_language():
    assert [language_of(path) for path in ("notes.txt", "py", "a.py/Makefile")] == [None] * 3


@pytest.mark.parametrize(
    "damage", ["    x = = 1\n", "<<<<<<< ours\n    x = 1\n=======\n    x = 2\n>>>>>>> theirs\n"]
)
def test_damage_makes_only_its_own_symbol_unreadable(damage):
    source = Source("a.py", f"def a():\n    pass\ndef b():\n{damage}    return x\ndef c():\n    pass\n")
    assert {s.name: source.is_readable(s.start, s.end) for s in source.symbols} == {
        "a": True,
        "b": False,
        "c": True,
    }


def test_importing_the_locator_loads_no_grammar():
    program = (
        "import sys, findings.anchors.locator;print([m for m in sys.modules if 'sitter' in m or 'fuzz' in m])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"
