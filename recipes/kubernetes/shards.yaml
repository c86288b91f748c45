# The claim `docmuster-project` holds the project, and has to be ReadWriteMany.
apiVersion: batch/v1
kind: Job
metadata:
  name: docmuster-shards
spec:
  completionMode: Indexed
  completions: 4 # the same as SHARDS below
  parallelism: 4
  backoffLimit: 2
  activeDeadlineSeconds: 21600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
      containers:
        - name: docmuster
          image: docmuster # your build of the Dockerfile
          workingDir: /project
          command: [sh, -c]
          args:
            - |
              # Kubernetes counts from 0, and shards from 1.
              shard=$((JOB_COMPLETION_INDEX + 1))
              part=parts/part-$shard.json
              rm -f "$part"
              docmuster run --shard "$shard/$SHARDS" --state-dir "$STATE/docmuster" --report "$part"
              status=$?
              # Failed missions are for the merge to report. A failed pod would pay for them again.
              case $status in
                1 | 3) test -s "$part" ;;
                *) exit "$status" ;;
              esac
          env:
            - { name: SHARDS, value: "4" }
            - { name: STATE, value: /state }
          envFrom:
            - secretRef: { name: docmuster-keys, optional: true }
          volumeMounts:
            - { name: project, mountPath: /project }
            - { name: state, mountPath: /state }
      volumes:
        - name: project
          persistentVolumeClaim: { claimName: docmuster-project }
        - name: state # the state directory needs a local disk
          emptyDir: {}
