# A search in four shards as an Indexed Job. The image is your own, with novarace and the scenario in it, and the volume
# must allow ReadWriteMany. When the Job is complete, run this in that volume:
#   novarace merge shard-*.json
apiVersion: batch/v1
kind: Job
metadata:
  name: novarace
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: search
          image: your-image
          workingDir: /results
          env:
            - { name: SCENARIO, value: /cloud.yaml }
            - { name: RUNS, value: "4000000" }
          command: [sh, -c]
          # Kubernetes counts from 0 and shards from 1. Exit code 1 is a finding, which merge reports.
          args:
            - |
              shard=`expr $JOB_COMPLETION_INDEX + 1`
              novarace check "$SCENARIO" --runs "$RUNS" --shard $shard/4 --out traces --json > shard-$shard.json ||
                test $? = 1
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: novarace-results }
