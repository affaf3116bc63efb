"""The formats that `import` reads."""
