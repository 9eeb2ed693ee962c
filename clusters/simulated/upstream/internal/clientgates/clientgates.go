// Package clientgates remembers client-go's feature gates, which k8s.io/kubernetes replaces as it is initialised. Go
// initialises this package first, since it needs only client-go and its path sorts earlier.
package clientgates

import "k8s.io/client-go/features"

var own = features.FeatureGates()

// Restore lets controllers in this process obey KUBE_FEATURE_* again.
func Restore() { features.ReplaceFeatureGates(own) }
