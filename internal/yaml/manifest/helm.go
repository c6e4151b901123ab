package manifest

import "regexp"

// helmSource matches what "helm template" prints before the output of each file of a chart.
var helmSource = regexp.MustCompile(`(?m)^---\r?\n# Source: (\S.*?)\r?(?:\n|\z)`)

// ByHelmSource cuts the output of "helm template" into one file for each "# Source:" name, with prefix before that name.
// Lines then count from the start of what that template rendered. Any other file is returned as it is.
func (f *File) ByHelmSource(prefix string) []*File {
	text, err := f.Text()
	if err != nil {
		return []*File{f} // Whoever reads the file gets the error.
	}
	headers := helmSource.FindAllSubmatchIndex(text, MaxDocuments+1)
	if len(headers) == 0 || len(headers) > MaxDocuments {
		return []*File{f}
	}
	var names []string
	rendered := map[string][]byte{}
	for i, header := range headers {
		name, end := string(text[header[2]:header[3]]), len(text)
		if i+1 < len(headers) {
			end = headers[i+1][0]
		}
		if _, seen := rendered[name]; seen {
			rendered[name] = append(rendered[name], "---\n"...)
		} else {
			names = append(names, name)
		}
		rendered[name] = append(rendered[name], text[header[1]:end]...)
	}
	files := []*File{FromBytes(f.Name, text[:headers[0][0]])}
	for _, name := range names {
		files = append(files, FromBytes(prefix+name, rendered[name]))
	}
	return files
}
