#include <stdio.h>

extern int answer;

int main(void)
{
    printf("%d %s\n", answer, BOOT);
    return 0;
}
