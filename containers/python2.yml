# The Python 2 programs, for -profile conda. Bowtie 1 is BS_Seeker2's default aligner, which its
# package lacks.
channels:
  - conda-forge
  - bioconda
dependencies:
  - bowtie=1.2
  - bs-seeker2=2.1.7
  - bx-python=0.8.9
  - pip
  - python=2.7
  - pip:
      - g2gtools==0.2.7
