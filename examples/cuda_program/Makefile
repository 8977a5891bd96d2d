NVCC ?= nvcc

integrate: integrate.cu
	$(NVCC) -O2 -arch=sm_80 -o $@ $<
