package manifest

// Member returns the compact JSON of the value that keys lead to, or nil. It decodes nothing.
func (d *Document) Member(keys ...string) []byte {
	data := d.JSON
	for _, wanted := range keys {
		var found []byte
		for key, value := range members(data) {
			if string(key) == wanted {
				found = value
				break
			}
		}
		if data = found; data == nil {
			return nil
		}
	}
	return data
}
