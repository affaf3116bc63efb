"""Markdown as a forge renders it."""

from html.parser import HTMLParser

from markdown_it import MarkdownIt


def to_html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.comments, self.text = [], [], ""
        self.feed(to_html(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_comment(self, comment):
        self.comments.append(comment)

    def handle_data(self, data):
        self.text += data
