package workspace

// CopyUpTo is Copy with a budget that a test can fill.
func (w *Workspace) CopyUpTo(budget int64, ig *Ignored, found Setup) ([]LeftOut, error) {
	return w.copyUpTo(budget, ig, found)
}
