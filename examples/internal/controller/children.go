package controller

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	appsac "k8s.io/client-go/applyconfigurations/apps/v1"
	batchac "k8s.io/client-go/applyconfigurations/batch/v1"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"
	metaac "k8s.io/client-go/applyconfigurations/meta/v1"

	cachev1 "github.com/namesake/namesake/examples/api/v1"
)

const serverPort = 6379

func cacheLabels(cache *cachev1.Cache) map[string]string {
	return map[string]string{cachev1.CacheLabel.Name(): cache.Name}
}

func ownedBy(cache *cachev1.Cache) *metaac.OwnerReferenceApplyConfiguration {
	return metaac.OwnerReference().
		WithAPIVersion(cachev1.GroupVersion.String()).WithKind("Cache").WithName(cache.Name).WithUID(cache.UID).
		WithController(true).WithBlockOwnerDeletion(true)
}

func headlessService(cache *cachev1.Cache, name string) *coreac.ServiceApplyConfiguration {
	labels := cacheLabels(cache)
	// The label is for monitoring across namespaces. A policy only warns where it would be too long, so such a Cache goes without.
	if instance, err := cache.InstanceName(); err == nil {
		labels[cachev1.InstanceLabel.Name()] = instance
	}
	return coreac.Service(name, cache.Namespace).
		WithLabels(labels).
		WithOwnerReferences(ownedBy(cache)).
		WithSpec(coreac.ServiceSpec().
			WithClusterIP(corev1.ClusterIPNone).
			WithSelector(cacheLabels(cache)).
			WithPorts(coreac.ServicePort().WithPort(serverPort)))
}

func statefulSet(cache *cachev1.Cache, pool cachev1.Pool, name, service string) *appsac.StatefulSetApplyConfiguration {
	labels := cacheLabels(cache)
	labels[cachev1.PoolLabel.Name()] = pool.Name

	server := coreac.Container().WithName("server").WithImage(cache.Spec.Image).
		WithPorts(coreac.ContainerPort().WithContainerPort(serverPort)).
		WithVolumeMounts(coreac.VolumeMount().WithName("data").WithMountPath("/data"))
	claim := (&coreac.PersistentVolumeClaimApplyConfiguration{}).WithName("data").
		WithSpec(coreac.PersistentVolumeClaimSpec().
			WithAccessModes(corev1.ReadWriteOnce).
			WithResources(coreac.VolumeResourceRequirements().
				WithRequests(corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")})))
	spec := appsac.StatefulSetSpec().
		WithServiceName(service).
		WithPodManagementPolicy("Parallel").
		WithSelector(metaac.LabelSelector().WithMatchLabels(labels)).
		WithTemplate(coreac.PodTemplateSpec().WithLabels(labels).WithSpec(coreac.PodSpec().WithContainers(server))).
		WithVolumeClaimTemplates(claim)
	spec.Replicas = pool.Replicas
	return appsac.StatefulSet(name, cache.Namespace).WithLabels(labels).WithOwnerReferences(ownedBy(cache)).WithSpec(spec)
}

func backupCronJob(cache *cachev1.Cache, name, service string) *batchac.CronJobApplyConfiguration {
	save := coreac.Container().WithName("save").WithImage(cache.Spec.Image).
		WithEnv(coreac.EnvVar().WithName("SERVICE").WithValue(service)).
		WithCommand("sh", "-ec", `getent hosts "$SERVICE" | while read -r address _; do valkey-cli -h "$address" save; done`)
	pod := coreac.PodSpec().WithRestartPolicy(corev1.RestartPolicyOnFailure).WithContainers(save)
	return batchac.CronJob(name, cache.Namespace).
		WithLabels(cacheLabels(cache)).
		WithOwnerReferences(ownedBy(cache)).
		WithSpec(batchac.CronJobSpec().
			WithSchedule(cache.Spec.Backup.Schedule).
			WithJobTemplate(batchac.JobTemplateSpec().WithSpec(batchac.JobSpec().WithTemplate(coreac.PodTemplateSpec().WithSpec(pod)))))
}
