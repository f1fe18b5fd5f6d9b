---
jetpack_components: []
