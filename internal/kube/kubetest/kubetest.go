// Package kubetest gives a test binary one running API server to judge its claims.
//
// By default that is the CRD server of the Kubernetes libraries, in process: it serves CRDs and custom
// resources and nothing else. When NAMESAKE_TEST_ASSETS names a directory with kube-apiserver and etcd,
// those are started on loopback instead, and the same tests run against that version.
//
//	func TestMain(m *testing.M) { kubetest.Main(m) }
//
//	func TestLimit(t *testing.T) {
//		caches := kubetest.Get(t).Install(t, crd)
//		_, err := caches.DryRun(object)
//	}
//
// The package imports no other package of this module, so that every one of them can use it.
package kubetest

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// AssetsVariable is the environment variable that names the directory of the server's binaries.
const AssetsVariable = "NAMESAKE_TEST_ASSETS"

// patience bounds every wait. It is long because it is only reached when something is broken.
const patience = 3 * time.Minute

// Server is the API server of this test binary. It is safe for parallel tests that use different CRDs.
type Server struct {
	// Config has every permission and no rate limit. Copy it before changing it.
	Config *rest.Config
	// CRDs is the raw client: it neither waits nor cleans up.
	CRDs apiextensionsclient.CustomResourceDefinitionInterface
	// Minor is the N of the server's version 1.N.
	Minor int
	// Real says that this is a whole kube-apiserver, which also serves the built-in kinds.
	Real bool

	dynamic dynamic.Interface
	dir     string
	stops   []func()

	barrierMu    sync.Mutex
	barrierCount int

	controllers func() error
}

var (
	managed atomic.Bool
	running atomic.Pointer[Server]
	shared  = sync.OnceValues(start)
)

// Runner is the part of testing.M that TestMain needs.
type Runner interface{ Run() int }

// Main runs the tests, stops the server if one of them started it, and exits.
func Main(m Runner) { os.Exit(Wrap(m).Run()) }

// Wrap is Main for a binary whose TestMain is taken: testscript.Main(kubetest.Wrap(m), commands).
func Wrap(m Runner) Runner { return stopper{m} }

type stopper struct{ tests Runner }

func (r stopper) Run() int {
	managed.Store(true)
	defer func() {
		if s := running.Load(); s != nil {
			s.stop()
		}
	}()
	return r.tests.Run()
}

// Get returns the server, which the first call starts.
func Get(t testing.TB) *Server {
	t.Helper()
	if !managed.Load() {
		t.Fatal("nothing would stop the server: add func TestMain(m *testing.M) { kubetest.Main(m) }")
	}
	s, err := shared()
	if err != nil {
		t.Fatalf("starting the API server: %v", err)
	}
	return s
}

// GetReal is Get for a test that needs the built-in kinds. It skips the test where there are no binaries.
func GetReal(t testing.TB) *Server {
	t.Helper()
	if os.Getenv(AssetsVariable) == "" {
		t.Skipf("needs kube-apiserver: run make test-cluster, or set %s", AssetsVariable)
	}
	return Get(t)
}

// GetWithControllers is GetReal with kube-controller-manager running, from now until the binary ends.
// StatefulSets and Jobs then get their Pods, which stay pending: there is no scheduler and no node.
func GetWithControllers(t testing.TB) *Server {
	t.Helper()
	s := GetReal(t)
	if err := s.controllers(); err != nil {
		t.Fatalf("starting kube-controller-manager: %v", err)
	}
	return s
}

// Version returns the server's version as 1.N.
func (s *Server) Version() string { return fmt.Sprintf("1.%d", s.Minor) }

func start() (*Server, error) {
	klog.LogToStderr(false)
	klog.SetLoggerWithOptions(klog.Logger{})
	klog.SetOutput(io.Discard)

	dir, err := os.MkdirTemp("", "kubetest")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir}
	running.Store(s)
	if assets := os.Getenv(AssetsVariable); assets != "" {
		err = s.startBinaries(assets)
	} else {
		err = s.startInProcess()
	}
	if err != nil {
		return nil, err
	}
	return s, s.connect()
}

func (s *Server) connect() error {
	s.Config.QPS = -1
	s.Config.WarningHandlerWithContext = warningCollector{}
	// The loopback configuration asks for protobuf, which custom resources do not have.
	s.Config.ContentConfig = rest.ContentConfig{}
	client, err := clientset.NewForConfig(s.Config)
	if err != nil {
		return err
	}
	s.CRDs = client.ApiextensionsV1().CustomResourceDefinitions()
	if s.dynamic, err = dynamic.NewForConfig(s.Config); err != nil {
		return err
	}
	info, err := client.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	if s.Minor, err = strconv.Atoi(strings.TrimSuffix(info.Minor, "+")); err != nil {
		return fmt.Errorf("the server reports the version %#v: %w", info, err)
	}
	return nil
}

func (s *Server) stop() {
	for i := len(s.stops) - 1; i >= 0; i-- {
		s.stops[i]()
	}
	if err := os.RemoveAll(s.dir); err != nil {
		fmt.Fprintln(os.Stderr, "kubetest:", err)
	}
}

// poll calls done until it holds or fails.
func poll(what string, done func() (bool, error)) error {
	deadline := time.Now().Add(patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		ok, err := done()
		switch {
		case err != nil:
			return fmt.Errorf("waiting for %s: %w", what, err)
		case ok:
			return nil
		case time.Now().After(deadline):
			return fmt.Errorf("waited %v for %s", patience, what)
		}
		time.Sleep(pause)
	}
}
