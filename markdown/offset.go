package markdown

// Offset returns where the line starts in the source, in bytes.
func (l Line) Offset() int { return l.start }
