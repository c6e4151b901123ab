package kubetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
)

func (s *Server) startBinaries(assets string) error {
	s.Real = true
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	clientURL, peerURL := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	etcd, err := s.run(assets, "etcd",
		"--data-dir="+filepath.Join(s.dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+clientURL, "--advertise-client-urls="+clientURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	if err != nil {
		return err
	}

	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	token := rand.Text()
	certFile, keyFile, tokenFile := filepath.Join(s.dir, "tls.crt"), filepath.Join(s.dir, "tls.key"), filepath.Join(s.dir, "tokens.csv")
	if err := errors.Join(
		os.WriteFile(certFile, certificate, 0o600),
		os.WriteFile(keyFile, key, 0o600),
		os.WriteFile(tokenFile, []byte(token+",test,test,system:masters\n"), 0o600),
	); err != nil {
		return err
	}
	apiserver, err := s.run(assets, "kube-apiserver",
		"--etcd-servers="+clientURL, "--watch-cache=false",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--secure-port="+ports[2],
		"--tls-cert-file="+certFile, "--tls-private-key-file="+keyFile,
		"--token-auth-file="+tokenFile, "--authorization-mode=RBAC",
		"--service-account-issuer=kubetest", "--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile,
		"--service-cluster-ip-range=10.0.0.0/16",
		"--disable-admission-plugins=ServiceAccount", "--enable-priority-and-fairness=false")
	if err != nil {
		return err
	}
	s.Config = &rest.Config{
		Host:            "https://127.0.0.1:" + ports[2],
		BearerToken:     token,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate},
		QPS:             -1,
	}
	s.controllers = sync.OnceValue(func() error { return s.startControllers(assets) })

	client, err := discovery.NewDiscoveryClientForConfig(s.Config)
	if err != nil {
		return err
	}
	answers := func(path string) bool {
		return client.RESTClient().Get().AbsPath(path).Do(context.Background()).Error() == nil
	}
	return poll("kube-apiserver", func() (bool, error) {
		return answers("/readyz") && answers("/api/v1/namespaces/default"), errors.Join(etcd.failure(), apiserver.failure())
	})
}

// startControllers returns once the garbage collector has shown, by deleting an orphan, that the manager works.
func (s *Server) startControllers(assets string) error {
	kubeconfig, err := s.writeKubeconfig(s.Config)
	if err != nil {
		return err
	}
	manager, err := s.run(assets, "kube-controller-manager",
		"--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500",
		"--controllers=statefulset,deployment,replicaset,daemonset,job,cronjob,garbagecollector,namespace")
	if err != nil {
		return err
	}
	configMaps := s.BuiltIn("v1", "ConfigMap", "configmaps")
	orphan, err := configMaps.Create(Object{"metadata": Object{
		"name":            "kubetest-orphan",
		"ownerReferences": []any{Object{"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "gone"}},
	}})
	if err != nil {
		return err
	}
	return poll("kube-controller-manager", func() (bool, error) {
		gone, err := isGone(configMaps.Get(orphan.Object))
		return gone, errors.Join(err, manager.failure())
	})
}

// freePorts holds all the ports until it has the last, so that they differ.
func freePorts(n int) ([]string, error) {
	var ports []string
	for range n {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = l.Close() }()
		ports = append(ports, strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

type process struct {
	name, log string
	exited    chan struct{}
}

func (s *Server) run(assets, name string, args ...string) (*process, error) {
	p := &process{name: name, log: filepath.Join(s.dir, name+".log"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(filepath.Join(assets, name), args...)
	cmd.Stdout, cmd.Stderr = log, log
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%s must be the absolute path of a directory with %s: %w", AssetsVariable, name, err)
	}
	go func() {
		_ = cmd.Wait() // Any exit before the stop is a failure, and the log says more than the status.
		close(p.exited)
	}()
	s.stops = append(s.stops, func() {
		_ = cmd.Process.Kill() // The data is thrown away, so there is nothing to shut down gently.
		<-p.exited
	})
	return p, nil
}

// failure returns the end of the log of a process that has exited, and nil while it runs.
func (p *process) failure() error {
	select {
	case <-p.exited:
	default:
		return nil
	}
	log, err := os.ReadFile(p.log)
	return errors.Join(fmt.Errorf("%s exited:\n%s", p.name, log[max(0, len(log)-2000):]), err)
}
