# A test fails this build with /run/hungry-fails, and holds it with /run/hungry-waits.

hungry: main.o answer.o
	gcc $^ -o $@

main.o: main.c
	test ! -e /run/hungry-fails
	gcc -DBOOT=\"$$(cat /proc/sys/kernel/random/boot_id)\" -c $< -o $@

# While it is held, this file's name is on the disk and its text is not: a power cut leaves it empty, and newer than all.
answer.c: main.o
	python3 feed.py
	while rm -f $@; echo 'int answer = 42;' > $@; sync .; [ -e /run/hungry-waits ]; do sleep 3; done
