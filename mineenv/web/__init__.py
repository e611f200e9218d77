"""The play server and its static page. The page holds no rules. See docs/guides/play.md."""
