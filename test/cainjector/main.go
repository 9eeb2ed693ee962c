// Command cainjector is Righting's command line over cert-manager's CA injector, unmodified. It is a module of its
// own, so that Righting does not depend on cert-manager.
package main

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	goruntime "runtime"

	cmapi "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/cert-manager/cert-manager/pkg/controller/cainjector"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/cmd"
)

func main() { cmd.Main(cmd.Options{Suite: suite()}) }

func suite() *righting.Suite {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, cmapi.AddToScheme)
	utilruntime.Must(kinds.AddToScheme(scheme))

	s := righting.New()
	s.Controller("cainjector", righting.Controller{
		// As in its own main. It watches only the metadata of Secrets, so it must not read their data from another cache.
		Options: func() manager.Options {
			return manager.Options{Scheme: scheme, Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}}}
		},
		Setup: func(mgr manager.Manager) error {
			return cainjector.RegisterAllInjectors(context.Background(), mgr, cainjector.SetupOptions{
				EnableCertificatesDataSource: true,
				EnabledReconcilersFor: map[string]bool{
					cainjector.MutatingWebhookConfigurationName:   true,
					cainjector.ValidatingWebhookConfigurationName: true,
					cainjector.CustomResourceDefinitionName:       true,
				},
			})
		},
	})
	s.Step(`the Certificate CRD is installed`, `the Certificate CRD is installed`, func(w *righting.World, _ righting.Args) error {
		crd, err := os.ReadFile(filepath.Join(certManagerSource(), "deploy", "crds", "cert-manager.io_certificates.yaml"))
		if err != nil {
			return err
		}
		return w.Apply("", crd)
	})
	return s
}

// certManagerSource is the folder that cert-manager was compiled from.
func certManagerSource() string {
	entry := reflect.ValueOf(cainjector.RegisterAllInjectors).Pointer()
	file, _ := goruntime.FuncForPC(entry).FileLine(entry)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}
