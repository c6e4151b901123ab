package kubetest

import "testing"

// Kubeconfig returns the path of a file with which kubectl reaches the server.
func (s *Server) Kubeconfig(t testing.TB) string {
	t.Helper()
	path, err := s.writeKubeconfig(s.Config)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
