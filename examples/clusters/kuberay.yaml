# A run as a RayJob, for KubeRay 1.5.1 or later. It needs an image in which `pip install .` was run
# in this repository, with bash and wget, and a secret with the login for the bucket:
#   kubectl create secret generic autotelic-s3 --from-env-file=FILE_OF_AWS_VARIABLES
#   kubectl apply -f examples/clusters/kuberay.yaml
# To carry on after a stop, apply it again with `autotelic resume s3://BUCKET/first`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: autotelic-quiet
data:
  # A head asks cloud metadata addresses who it is, unless its home folder has this file.
  ray_bootstrap_config.yaml: "{}"
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: autotelic
spec:
  entrypoint: autotelic run lenia budget=50000 round=400 commit_every=400 --out s3://BUCKET/first
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams:
        disable-usage-stats: "true"
      template:
        spec:
          containers:
            - name: head
              image: YOUR_IMAGE
              env:
                - {name: HOME, value: /home/ray}
                # Even with usage statistics off, a head posts one report: here it goes nowhere.
                - {name: RAY_USAGE_STATS_REPORT_URL, value: "http://127.0.0.1:9"}
                # Each of Ray's logs may otherwise grow to 3 GB.
                - {name: RAY_ROTATION_MAX_BYTES, value: "16777216"}
                - {name: RAY_ROTATION_BACKUP_COUNT, value: "1"}
              envFrom:
                - secretRef: {name: autotelic-s3}
              resources:
                limits: {cpu: "4", memory: 12Gi}
              volumeMounts:
                - {name: home, mountPath: /home/ray}
                - name: quiet
                  mountPath: /home/ray/ray_bootstrap_config.yaml
                  subPath: ray_bootstrap_config.yaml
          volumes:
            - {name: home, emptyDir: {}}
            - {name: quiet, configMap: {name: autotelic-quiet}}
    workerGroupSpecs:
      - groupName: shards
        replicas: 4
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: YOUR_IMAGE
                env:
                  - {name: RAY_ROTATION_MAX_BYTES, value: "16777216"}
                  - {name: RAY_ROTATION_BACKUP_COUNT, value: "1"}
                envFrom:
                  - secretRef: {name: autotelic-s3}
                resources:
                  limits: {cpu: "8", memory: 12Gi}
