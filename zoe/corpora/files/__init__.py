"""From bytes on disk to JSON documents and tables, whatever they are packed in."""
