# From the repository's root:  conda env create -f envs/environment.yaml && conda activate dimflow && pip install .
# The rules name this file too, for --sdm conda. pip supplies the libraries, at the tested versions.
name: dimflow
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - edfio>=0.4
      - filelock>=3.13
      - h5py>=3.11
      - huggingface-hub==2.9.0
      - jinja2>=3.1
      - llvmlite==0.50.0
      - matplotlib==3.11.2
      - mne==1.13.2
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl>=3.1
      - pandas==3.1.2
      - pillow==13.0.0
      - platformdirs>=4
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pymatreader>=1.1
      - pyyaml>=6
      - requests>=2.32
      - safetensors>=0.4
      - scikit-dimension==0.5.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - seaborn==0.13.2
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
      - soundfile>=0.13
      - statsmodels==0.15.0
      - threadpoolctl>=3.5
      - torch==2.13.0
      - tqdm>=4.66
      - transformers==5.27.1
      - urllib3>=2.2
      - pynwb>=3
