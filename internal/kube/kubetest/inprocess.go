package kubetest

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	servertesting "k8s.io/apiextensions-apiserver/pkg/cmd/server/testing"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func (s *Server) startInProcess() error {
	etcd, err := s.startEmbeddedEtcd()
	if err != nil {
		return fmt.Errorf("etcd: %w", err)
	}

	// The CRD server insists on a core API server to delegate to, though its own client never needs one.
	core := httptest.NewServer(http.NotFoundHandler())
	s.stops = append(s.stops, core.Close)
	kubeconfig, err := s.writeKubeconfig(&rest.Config{Host: core.URL})
	if err != nil {
		return err
	}

	server, err := servertesting.StartTestServer(quietLogger{}, nil, []string{
		"--etcd-servers=" + etcd,
		"--watch-cache=false",
		"--authentication-skip-lookup",
		"--authentication-kubeconfig=" + kubeconfig,
		"--authorization-kubeconfig=" + kubeconfig,
		"--kubeconfig=" + kubeconfig,
		"--enable-priority-and-fairness=false",
		"--disable-admission-plugins=NamespaceLifecycle,MutatingAdmissionWebhook,ValidatingAdmissionWebhook," +
			"ValidatingAdmissionPolicy,MutatingAdmissionPolicy",
	}, nil)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, server.TearDownFn)
	s.Config = rest.CopyConfig(server.ClientConfig)
	return nil
}

// startEmbeddedEtcd returns the client URL. The libraries' RunEtcd would end etcd with the first test.
func (s *Server) startEmbeddedEtcd() (string, error) {
	anyPort := []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	cfg := embed.NewConfig()
	cfg.Dir = filepath.Join(s.dir, "etcd")
	cfg.UnsafeNoFsync = true
	cfg.EnableGRPCGateway = false
	cfg.ListenClientUrls, cfg.AdvertiseClientUrls = anyPort, anyPort
	cfg.ListenPeerUrls, cfg.AdvertisePeerUrls = anyPort, anyPort
	cfg.InitialCluster = cfg.InitialClusterFromName(cfg.Name)
	cfg.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	etcd, err := embed.StartEtcd(cfg)
	if err != nil {
		return "", err
	}
	s.stops = append(s.stops, etcd.Close)
	select {
	case <-etcd.Server.ReadyNotify():
		return "http://" + etcd.Clients[0].Addr().String(), nil
	case <-time.After(patience):
		return "", errors.New("it did not become ready")
	}
}

func (s *Server) writeKubeconfig(c *rest.Config) (string, error) {
	path := filepath.Join(s.dir, "kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: c.Host, CertificateAuthorityData: c.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: c.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, path)
}

type quietLogger struct{}

func (quietLogger) Logf(string, ...any) {}

func (quietLogger) Errorf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "kubetest: "+format+"\n", args...)
}

func (quietLogger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
