"""What the preview pane shows: text, diffs, colours and pictures. Free of Textual."""
