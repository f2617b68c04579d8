source: https://github.com/pytest-dev/pytest-xdist/blob/master/src/xdist/plugin.py
story: 'With psutil installed, -n auto is the host''s physical cores and ignores the affinity mask: 32 workers on 4 CPUs.'
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU004
at: ['run.sbatch:2', 'run.sbatch:5', 'test_spectra.py:8']
demand: 32
budget: 4
needs: [xdist-auto]
