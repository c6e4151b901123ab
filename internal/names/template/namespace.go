package template

// ReadsNamespace reports whether {.metadata.namespace} is a part of the name.
func (t Template) ReadsNamespace() bool {
	for part := range t.All() {
		if field, ok := part.(Field); ok && field.Path.IsNamespace() {
			return true
		}
	}
	return false
}
