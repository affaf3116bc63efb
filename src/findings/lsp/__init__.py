"""The language server, which shows findings in an editor. It needs the extra `lsp`."""
